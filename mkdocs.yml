site_name: plyground
site_description: Othello, Gomoku and Color Lines for teaching and researching game search
strict: true
# Pages link to each other as files, so the built site also reads from disk.
use_directory_urls: false
exclude_docs: /_site/
watch: [README.md, python]
hooks: [docs/_site/pages.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  icon:
    logo: material/checkerboard
  favicon: images/icon.svg
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false
            extensions: [griffe_sphinx, docs/_site/from_runtime.py]
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true
            line_length: 76

nav:
  - Start:
      - Overview: index.md
      - Quick start: quickstart.md
      - Installing: install.md
      - Teacher's guide: teaching.md
      - The course in a browser: browser.md
      - Marking: marking.md
      - Class tournaments: tournaments.md
  - Guide:
      - Games:
          - Boards: boards.md
          - Rules: rules.md
          - Adding a game: adding-a-game.md
          - Playing: play.md
          - Pictures: pictures.md
      - Search:
          - Agents and search: search.md
          - MCTS: mcts.md
          - Your own agents: own-agents.md
          - The Othello engine: othello-engine.md
          - The Gomoku engine: gomoku-engine.md
          - The Color Lines engine: lines-engine.md
      - Experiments:
          - Matches: matches.md
          - Tests of strength: strength.md
          - Tuning: tuning.md
          - Datasets: datasets.md
          - Labels: labels.md
          - Learning: learning.md
          - PyTorch: pytorch.md
          - An AlphaZero study: alphazero.md
      - Other programs:
          - Game files: formats.md
          - Typed lists and tables: lists.md
          - Notes on each format: format-notes.md
          - Protocols: protocols.md
  - Reference:
      - Errors and limits: limits.md
      - Changelog: changelog.md
      - Compatibility and stored formats: compatibility.md
      - Performance: performance.md
      - Sizing a job: load.md
      - Commands: commands.md
  # docs/_site/pages.py fills this with a page for each public module.
  - API: []
  - Contributing:
      - How to contribute: contributing.md
      - Architecture: architecture.md
