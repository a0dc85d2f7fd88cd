import pytest

from rrc_ros.nodes.support.driver_clock import DriverClock


@pytest.fixture
def local():
    return [50.0]


def follow(clock, local, stamps):
    """The clock's readings when each stamp comes, 20 ms apart."""
    readings = []
    for stamp in stamps:
        local[0] += 0.02
        clock.observe(stamp)
        readings.append(clock.now())
    return readings


def test_late_messages_do_not_set_it_back_and_it_runs_on_in_silence(local):
    clock = DriverClock(lambda: local[0], start=1.8e9)
    true = [7 + 0.02 * k for k in range(30)]
    late = [stamp - 0.05 * (k % 3) for k, stamp in enumerate(true)]
    assert follow(clock, local, late) == pytest.approx(true)
    local[0] += 3
    assert clock.now() == pytest.approx(true[-1] + 3)


def test_it_waits_for_a_driver_that_falls_behind_and_follows_one_that_jumps(local):
    clock = DriverClock(lambda: local[0], start=0.0)
    readings = follow(clock, local, [0.02 * k - 0.1 * (k > 5) for k in range(40)])
    assert readings == sorted(readings)
    assert readings[-1] == pytest.approx(0.68)
    assert follow(clock, local, [-9 + 0.02 * k for k in range(20)])[-1] == pytest.approx(-8.62)


def test_a_stamp_that_overtakes_the_simulated_clock_never_puts_the_present_ahead():
    heard = [100.0]
    clock = DriverClock(lambda: heard[0], 100.0, simulated=True)
    clock.observe(100.03)
    assert clock.now() == 100.03
    heard[0] = 100.04
    assert clock.now() == 100.04
