"""The ``mingjian`` program: the batch commands, and ``serve``, which is also the default."""

from pathlib import Path
from typing import Annotated

import typer

from pipelines.cli.app import build, run

app = build()


@app.command()
def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", help="Where models and records are kept.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="For strangers: nothing is kept, and sizes are capped.")] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDR", help="An address other than loopback needs --demo.")
    ] = "127.0.0.1",
) -> None:
    """Open the dashboard."""
    from dashboard.launcher import launch

    launch(host=host, port=port, open_browser=not no_browser, workspace=workspace, demo=demo)


@app.callback(invoke_without_command=True)
def _serve_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        serve()


def main() -> None:
    """The console entry point."""
    run(app)
