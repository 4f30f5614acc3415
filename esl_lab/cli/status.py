"""`esl status`."""


def command() -> None:
    """Name the systems in results/ that are out of date, and what has changed. No spec is trained."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.home import project_root
    from esl_lab.lab.results.freshness import current_results, out_of_date_lines

    with announcing_compilation():
        results = current_results(project_root())
    lines = [line for result in results for line in out_of_date_lines(result)]
    print("\n".join(lines) or "No result is known to be out of date.")
