"""The progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def bar(
    label: str, total: int | None, *, shown: bool, transient: bool = False
) -> Iterator[Callable[[], None]]:
    """Yield a function that counts one message."""
    if not shown:
        yield lambda: None
        return

    # Scripts do not pay for importing rich.
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        transient=transient,
        redirect_stdout=False,
    ) as display:
        task = display.add_task(label, total=total)
        yield lambda: display.advance(task)
