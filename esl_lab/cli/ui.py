"""`esl ui`."""

from typing import Annotated

from typer import Argument, Option


def command(
    spec: Annotated[
        str | None, Argument(metavar="[NAME]", help="A spec's name. By default, the latest run's.")
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port. If it is taken, a free one is used.")
    ] = 5000,
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open the page.")] = True,
) -> None:
    """Serve the tracked runs on this machine only, until Ctrl-C."""
    import webbrowser

    from esl_lab.lab.tracking.server import runs_page

    with runs_page(spec, port) as (address, wait):
        print(address, flush=True)
        if browser:
            webbrowser.open(address)
        wait()
