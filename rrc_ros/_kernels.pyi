"""What `setup.py` compiles from `kernels/`."""

from rrc_ros.kernels.algebra import extremes as extremes
from rrc_ros.kernels.algebra import gather as gather
from rrc_ros.kernels.chain import forward as forward
from rrc_ros.kernels.chain import jacobian as jacobian
from rrc_ros.kernels.gaps import measure as measure
from rrc_ros.kernels.gaps import tightest as tightest
from rrc_ros.kernels.sampling import connect as connect
from rrc_ros.kernels.sampling import shorten as shorten
from rrc_ros.kernels.sweep import first_touch as first_touch
