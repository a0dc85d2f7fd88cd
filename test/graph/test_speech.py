"""Words and new features, through the live graph."""

import time

from rrc_ros.interface import topics


def test_speech_adds_a_feature_that_the_moving_arm_obeys_and_can_settle_a_push(rig):
    rig.advertise(topics.SAY)
    since, goal = time.time(), rig.go_to()
    rig.wait_for(topics.STATUS, since, lambda status: status.at > 1.0, state="moving")
    rig.send(topics.SAY, data="too close")
    assert (
        "keep away from the laptop" in rig.wait_for(topics.UPDATES, since, status="asked").choices
    )
    rig.send(topics.SAY, data="whoa, slow down")
    plan = rig.wait_for(topics.ACTIVE_PLAN, since, lambda plan: plan.slowdown > 0.2)
    assert rig.last(topics.BELIEF).estimate.names[-1] == "speed"
    rig.wait_for(topics.STATUS, since, lambda status: status.at > 3.5, state="moving")
    assert rig.status.rate < 1.01 - plan.slowdown

    since = time.time()
    rig.grip((-0.15, 0, 0))
    rig.sleep(0.7)
    rig.send(topics.SAY, data="not over the laptop")
    rig.sleep(0.5)
    rig.let_go()
    said = rig.wait_for(topics.UPDATES, since, lambda update: "your words" in update.sentence)
    assert said.status == "learned" and said.feedback.source == "speech"
    assert rig.result(goal.get_result_async()).result.success

    since = time.time()
    rig.do(topics.RESET)
    rig.wait_for(topics.BELIEF, since, lambda belief: "speed" not in belief.estimate.names)
