"""The ``mingjian`` program: the batch commands, ``office``, and ``serve``, which is also the default."""

from pathlib import Path
from typing import Annotated

import typer

from pipelines.cli.app import build, run
from pipelines.cli.common import say
from pipelines.cli.records import Folder, ask_password, open_office
from pipelines.errors import UserError
from pipelines.i18n import _

app = build()


@app.command()
def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default last time's, or a free one.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    workspace: Folder = None,
    demo: Annotated[bool, typer.Option("--demo", help="For strangers: nothing is kept, and sizes are capped.")] = False,
    host: Annotated[
        str | None, typer.Option(metavar="ADDR", help="An address other than loopback needs office mode or --demo.")
    ] = None,
) -> None:
    """Open the dashboard."""
    from dashboard.server.launcher import launch

    launch(host=host, port=port, open_browser=not no_browser, workspace=workspace, demo=demo)


@app.command()
def office(
    admin: Annotated[str, typer.Option(metavar="NAME", help="The first administrator's account.")] = "admin",
    workspace: Folder = None,
    host: Annotated[str | None, typer.Option(metavar="ADDR", help="The address to listen on; by default all.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501.")] = None,
    name: Annotated[
        list[str] | None, typer.Option("--name", metavar="HOST", help="What other computers call this one; repeatable.")
    ] = None,
    certificate: Annotated[Path | None, typer.Option(metavar="PEM", help="The office's own; else one is made.")] = None,
    private_key: Annotated[Path | None, typer.Option(metavar="PEM", help="That certificate's key.")] = None,
    tls: Annotated[bool, typer.Option("--tls", help="Make a new certificate, even on loopback.")] = False,
    idle_minutes: Annotated[float | None, typer.Option(min=0.01, help="How long a sign-in lasts unused; 30.")] = None,
) -> None:
    """Set up office mode: accounts and TLS, so that a county and its townships share one server."""
    from dashboard.server.setup import set_up

    if bool(certificate) != bool(private_key):
        raise UserError("Give --certificate and --private-key together.")
    said = set_up(
        open_office(workspace, must_exist=False),
        administrator=admin,
        ask_password=lambda: ask_password(
            _("A password for {name}", name=admin), variable="MINGJIAN_ADMIN_PASSWORD", is_new=True
        ),
        host=host,
        port=port,
        names=name or (),
        own_files=(certificate, private_key) if certificate and private_key else None,
        tls=tls,
        idle_minutes=idle_minutes,
    )
    say("\n".join(said))


@app.callback(invoke_without_command=True)
def _serve_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        serve()


def main() -> None:
    """The console entry point."""
    run(app)
