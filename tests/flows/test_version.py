from importlib.metadata import version

from graphsweep_flows.cli import run_command


def test_the_command_gives_the_installed_version(capsys):
    assert run_command(["--version"]) == 0
    assert capsys.readouterr().out.strip() == version("graphsweep")
