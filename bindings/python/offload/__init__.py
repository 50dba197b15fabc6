"""Runs kernels on GPUs, CPUs and remote devices, through liboffload.

Each `ol*` function is a method of the handle that it takes first, or else a function of this module. A failure raises a
subclass of `Error`. The library starts with the first call.
"""

from ._api import *  # noqa: F403
from ._buffers import Buffer as Buffer
from ._library import Error as Error
from ._library import get_include as get_include
from ._objects import Allocation as Allocation
from ._work import copy as copy
from ._work import host_view as host_view
from ._work import launch as launch
