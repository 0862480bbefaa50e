from support.fresh_python import output_of


def test_a_missing_pytorch_gives_the_install_command():
    said = output_of("""
        import sys
        sys.modules["torch"] = None
        for call in (pg.torch.network, pg.torch.loader):
            try:
                call(None, 1)
            except ModuleNotFoundError as error:
                print(error)
    """)
    assert said.splitlines() == ['this needs torch: pip install "plyground[torch]"'] * 2
