"""Start each page's kernel as a fork of a process that has imported the libraries.

A new interpreter needs longer to import them than most chapters need to run. The fork
is as fresh otherwise: it has run no cell, and has imported nothing of ``ldl_book``.
"""

import gc
import json
import os
import signal
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import psutil
from jupyter_client.provisioning import local_provisioner

# Not pooch or tqdm, which warn on import in a kernel: a page must not get away with that.
LIBRARIES = """
    ipykernel.debugger ipykernel.kernelapp matplotlib.backends.backend_agg
    matplotlib.pyplot pandas pandas.io.formats.style requests scipy.io scipy.stats
    sklearn.datasets sklearn.ensemble sklearn.manifold sklearn.pipeline
""".split()


@cache
def server(owner: int) -> subprocess.Popen[str]:
    """Start the server of the process `owner`, since Sphinx reads in several."""
    return subprocess.Popen(
        [sys.executable, "-P", "-Xfrozen_modules=off", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        # Matplotlib reads this on import, before a kernel could set it.
        env=os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"},
    )


class ForkedKernel(psutil.Process):
    """A kernel's process, with as much of `Popen` as Jupyter uses."""

    stdin = stdout = stderr = None

    def __init__(self, command: list[str], cwd: str | Path, **_: object) -> None:
        pipes = server(os.getpid())
        arguments = command[command.index("-f") :]
        print(json.dumps([arguments, str(cwd)]), file=pipes.stdin, flush=True)
        super().__init__(int(pipes.stdout.readline()))

    def poll(self) -> int | None:
        """Return None until the process has ended."""
        return None if self.is_running() else 0


def fork_kernels() -> None:
    """Make Jupyter fork its kernels, where the numerical libraries allow it."""
    if sys.platform == "linux":
        local_provisioner.launch_kernel = ForkedKernel


def run_kernel(arguments: list[str], folder: str) -> None:
    """Become a kernel, and answer the request with its process id."""
    # Jupyter signals a kernel's whole group, so leave the build's before it hears of us.
    os.setsid()
    print(os.getpid(), flush=True)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.chdir(folder)
    # On import pandas saw no notebook, and took its default for a terminal.
    import_module("pandas").set_option("display.max_columns", 20)
    app = import_module("ipykernel.kernelapp").IPKernelApp
    app.launch_instance(arguments, parent_handle=os.getppid())


def serve() -> None:
    """Import the libraries, and fork a kernel for each request until the input ends."""
    for name in LIBRARIES:
        import_module(name)
    gc.freeze()  # or each kernel's collections would walk, and so copy, all of this
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no kernel stays a zombie
    for request in sys.stdin:
        if os.fork() == 0:
            run_kernel(*json.loads(request))
            return


if __name__ == "__main__":
    serve()
