"""Work on several cores."""

import gc
import weakref

from rrc_ros.records.parallel import gather


def test_a_worker_leaves_its_parents_garbage_alone():
    class Cycle:
        def __init__(self):
            self.itself = self

    def survives():
        gc.collect()
        return garbage() is not None

    gc.disable()
    try:
        garbage = weakref.ref(Cycle())
        assert gather([survives, survives], 2, lambda: None) == [True, True]
    finally:
        gc.enable()
    assert not survives()
