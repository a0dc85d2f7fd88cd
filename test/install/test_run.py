"""The `run` script's first start, on a machine with no ROS."""

from pathlib import Path

SCRIPT = """
git clone -q "$1" "my rrc"; cd "my rrc"
setsid ./run true & first=$!
until compgen -G ".venv/wheels/lib/*/site-packages/numpy" >/dev/null; do
    kill -0 $first; sleep 0.01
done
kill -KILL -- -$first; wait $first || true
./run python -c 'import rrc_msgs.msg' 2>>../messages & other=$!
./run python -c 'import rclpy, rrc_msgs.msg; print("out")' 2>>../messages
wait $other
./run true 2>../later
"""


PINOCCHIO = """
mkdir distribution; echo 'int nothing;' >empty.c
for name in coal eigenpy pinocchio_default; do cc -shared empty.c -o distribution/lib$name.so; done
LD_LIBRARY_PATH=$PWD/distribution "$1/run" python -c 'import coal, pinocchio'
"""


def test_a_distributions_pinocchio_does_not_replace_the_locked_one(shell):
    shell(PINOCCHIO, Path(__file__).parents[2])


def test_it_recovers_from_a_kill_and_sets_up_once_for_two(shell, clone, tmp_path):
    assert shell(SCRIPT, clone).stdout == "out\n"
    messages = (tmp_path / "messages").read_text()
    assert (messages.count("run: installing"), messages.count("run: building")) == (1, 1)
    assert (tmp_path / "later").read_text() == ""
