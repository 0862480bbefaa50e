"""The sentences that the full-screen and the plain game share."""

from typing import Any

from plyground._base.game import Game
from plyground._core import Board, Color
from plyground._support import errors
from plyground._support.text import counted, printable
from plyground.tui._games import is_for_one, is_python_game, terminal_of
from plyground.tui._store import Store

WELCOME = "Welcome! Three games, and a computer that knows them."
GOODBYE = "Thanks for playing. Goodbye!"


#: What can be typed instead of a move, each with its shortest form.
COMMANDS = {
    "back": ("b", "take back a move, and the computer's reply"),
    "hint": ("h", "ask an agent for a move"),
    "pause": ("p", "stop or restart the clocks and the computer"),
    "save": ("s", "save the game to a file"),
    "flips": ("f", "show or hide the legal moves"),
    "mute": ("m", "turn the sound off or on"),
    "restart": ("r", "start another game"),
    "resign": ("resign", "give this game up"),
    "scores": ("scores", "show the tally and the best scores"),
    "help": ("?", "show this help"),
    "quit": ("q", "leave; the game is kept"),
}
_SYNONYMS = {"undo": "back", "exit": "quit", "new": "restart", "sound": "mute"}


def command(word: str) -> str | None:
    """The command that a typed word means, if it means one."""
    meanings = {short: name for name, (short, _) in COMMANDS.items()} | _SYNONYMS
    return word.lower() if word.lower() in COMMANDS else meanings.get(word.lower())


def side(colour: int) -> str:
    return Color(colour).name.title()


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def variant(board: Board) -> str:
    """The game and its rules, in words."""
    return terminal_of(board).variant(board)


def outcome(game: Game[Any]) -> str:
    """How a finished game ended."""
    board, result = game.board, game.result or 0
    if is_for_one(board):
        return f"Game over: {counted(result, 'point')} in {counted(board.ply, 'move')}."
    verdict = f"{side(result)} wins" if result else "A draw"
    if not board.is_over():
        return f"{verdict} by {printable(game.headers.get('Termination', 'agreement'))}."
    black, white = (terminal_of(board).count(board, colour) for colour in Color)
    if black is not None and white is not None:
        return f"{verdict}, {max(black, white)} to {min(black, white)}."
    if is_python_game(board) and abs(board._payoff) not in (0, 1):
        verdict += f" by {abs(board._payoff):g}"
    return f"{verdict} in {counted(board.ply, 'move')}."


def record(board: Board) -> list[str]:
    """The moves so far, numbered, a pair to a line; in a game for one, one to a line."""
    names = [board.move_name(move) for move in board.moves]
    if is_python_game(board):  # Its turns need not alternate.
        movers = (side(board.rewound(at).turn) for at in range(len(names)))
        lines = enumerate(zip(movers, names, strict=True), 1)
        return [printable(f"{number:>3}. {who} {name}") for number, (who, name) in lines]
    if names and board.rewound().turn == Color.WHITE:
        names.insert(0, "...")
    step = 1 if is_for_one(board) else 2
    return [
        f"{at // step + 1:>3}. " + "".join(name.ljust(7) for name in names[at : at + step]).rstrip()
        for at in range(0, len(names), step)
    ]


def score_tables(store: Store) -> list[str]:
    """The whole tally, and every ranking."""
    scores, rows = store.scores(), []
    if scores["tally"]:
        rows.append(f"{'':44}  won drawn  lost")
    for pairing, (won, drawn, lost) in sorted(scores["tally"].items()):
        rows.append(f"{printable(pairing):44}{won:5}{drawn:6}{lost:6}")
    for rules, ranking in sorted(scores["best"].items()):
        rows += [""] * bool(rows) + [printable(rules)]
        for place, row in enumerate(ranking, 1):
            # A game's name begins with its date.
            rows.append(f"{place:>3}. {row['score']:>6}   {printable(row['game'][:10])}")
    return rows or ["No game has been finished yet."]


def trouble(error: BaseException) -> str:
    """An error in one line, with its place if a player's own code raised it."""
    return printable(errors.one_line(error, whole_path=False))
