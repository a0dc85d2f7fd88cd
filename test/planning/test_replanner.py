"""When the replanner may give its last plan again."""

from dataclasses import replace

import numpy as np

from rrc_ros.planning.replanner import Replanner
from rrc_ros.planning.requests import PlanRequest


def test_only_a_safe_plan_for_the_same_request_is_repeated(tabletop):
    replanner = Replanner(tabletop)
    request = PlanRequest(1, 0.0, tabletop.start, 0 * tabletop.start, tabletop.motion_goal)
    assert replanner.repeat(request) is None
    plan, again = replanner.answer(request, tabletop.prior_weights), replanner.repeat(request)
    assert again.trajectory is plan.trajectory and again.id > plan.id
    assert replanner.repeat(replace(request, id=2)) is None
    assert replanner.answer(request, np.nan * tabletop.prior_weights).error
    assert replanner.repeat(request) is None
