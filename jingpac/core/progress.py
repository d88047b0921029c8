"""What `verbose` shows: a bar on a terminal, and a closing line anywhere else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Update = Callable[[float, str], None]


@contextmanager
def progress_bar(title: str, total: float, verbose: int) -> Iterator[Update]:
    """Yield `update(completed, note)`. Everything goes to standard error."""
    if not verbose:
        yield lambda completed, note: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn(f"{title:<9}"), BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task("", total=total)
        yield lambda completed, note: progress.update(task, completed=completed, description=note)
        progress.update(task, completed=total)
