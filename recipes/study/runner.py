"""Trains and evaluates the runs that are not finished, each as a `docmt` command."""

import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Iterable

from docmt_tf.errors import UserError
from recipes.study.plan import Plan
from recipes.study.rows import TRANSFORMER, Network
from recipes.study.runs import Run

_log = logging.getLogger(__name__)


class Runner:
    def __init__(self, plan: Plan, jobs: int) -> None:
        self._plan = plan
        self._places = asyncio.Semaphore(jobs)
        self._tasks: dict[Run, asyncio.Task] = {}
        threads = str(max((os.cpu_count() or 1) // jobs, 1))
        shares = dict.fromkeys(("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"), threads)
        self._environment = {**(shares if jobs > 1 else {}), **os.environ}

    async def finish_study(self) -> None:
        await _all(map(self._finish_network, self._plan.networks))

    async def _finish_network(self, network: Network) -> None:
        await _all(map(self._finished, self._plan.rows(network)))
        if network.name == TRANSFORMER.name:
            await _all(self._finished(run) for pair in self._plan.repeats() for run in pair)

    def _finished(self, run: Run) -> asyncio.Task:
        """One task for each run, however many wait for it."""
        if run not in self._tasks:
            self._tasks[run] = asyncio.create_task(self._finish(run))
        return self._tasks[run]

    async def _finish(self, run: Run) -> None:
        commands = [flags for last, flags in self._plan.commands(run).items() if not last.exists()]
        if not commands:
            return
        if run.row:
            await self._finished(run.start)
        async with self._places:
            _log.info("Running %s.", run.name)
            for flags in commands:
                if await self._docmt(run, flags):
                    last_line = run.log.read_text("utf-8").strip().rpartition("\n")[2]
                    raise UserError(f"{run.name} failed; see {run.log}. {last_line}")
        _log.info("Finished %s: dev BLEU %.1f.", run.name, run.dev_bleu())

    async def _docmt(self, run: Run, flags: list[str]) -> int:
        run.folder.mkdir(parents=True, exist_ok=True)
        with run.log.open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "docmt_tf.main", *flags),
                stdout=log,
                stderr=log,
                env=self._environment,
                start_new_session=True,  # It gets one signal, from here, and saves.
            )
            try:
                return await process.wait()
            finally:
                if process.returncode is None:
                    process.terminate()
                    await process.wait()


async def _all(work: Iterable[Awaitable]) -> None:
    """A failure is raised only once the rest has finished, so that no night is lost to it."""
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
