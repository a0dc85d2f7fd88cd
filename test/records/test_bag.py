"""Bags as people bring them: of any storage, split, compressed, crashed or damaged."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from rosbags import rosbag1
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from rrc_ros.bags.bag import Bag
from rrc_ros.bags.joint_states import JointStateDecoder
from rrc_ros.bags.recorded import ROBOT, recorded_arm
from rrc_ros.bags.recording import Recording, read_samples
from rrc_ros.bags.storage import BagTopic
from rrc_ros.bags.wire import UnknownType, deserialize, serialize
from rrc_ros.bags.writer import BagWriter
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Event
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.messages import header_fields
from rrc_ros.interface.topics import JOINT_STATE

COUNTS = {
    "arm_sim_mcap": 6578,
    "plotjuggler_db3": 4695,
    "talker_db3_old": 20,
    "talker_db3_new": 20,
    "talker_mcap": 20,
    "split_db3": 52,
    "split_file_zstd": 775,
    "split_message_zstd": 1127,
    "split_mcap": 6074,
    "service_events_mcap": 10,
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def times(path, arm, **options):
    return [sample.time for sample in read_samples(path, arm, **options)]


@pytest.mark.parametrize("metadata", [True, False])
@pytest.mark.parametrize("name", COUNTS)
def test_real_bags_are_read_in_full_and_left_as_they_were(shared, tmp_path, name, metadata):
    ignore = None if metadata else shutil.ignore_patterns("metadata.yaml")
    folder = shutil.copytree(shared / "data/ros2_bags" / name, tmp_path / name, ignore=ignore)
    before, bag = contents(folder), Bag(folder)
    messages = [data for _, _, data in bag.records()]
    assert len(messages) == bag.topics.total() == COUNTS[name]
    assert {data[:2] for data in messages} == {b"\0\1"}  # CDR, and no longer compressed.
    assert not bag.notes and contents(folder) == before


@pytest.mark.parametrize("name", COUNTS)
def test_real_bags_without_our_arm_are_refused_with_what_they_hold(shared, panda, name):
    folder = shared / "data/ros2_bags" / name
    reason = "arm_1_link_joint" if name == "arm_sim_mcap" else f"no {JOINT_STATE}"
    with pytest.raises(InputError, match=reason) as refusal:
        read_samples(folder, panda)
    assert all(topic.name in str(refusal.value) for topic in Bag(folder).topics)


@pytest.mark.parametrize("compression", ["NONE", "FILE", "MESSAGE"])
@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_every_storage_gives_the_same_samples(
    lesson, panda, foreign_bag, joint_states, storage, compression
):
    samples = lesson.samples[:50]
    path = foreign_bag(joint_states(samples), storage=storage, compression=compression)
    for read, written in zip(read_samples(path, panda), samples, strict=True):
        np.testing.assert_array_equal(np.hstack(read), np.hstack(written))


def test_split_files_are_read_by_number_and_a_gap_is_noted(
    lesson, panda, foreign_bag, joint_states, tmp_path
):
    (folder := tmp_path / "split").mkdir()
    for index, number in enumerate([2, 9, 10]):
        part = foreign_bag(joint_states([lesson.samples[index]]), name=f"part{number}")
        next(part.glob("*.db3")).rename(folder / f"run_{number}.db3")
    assert times(folder, panda) == [sample.time for sample in lesson.samples[:3]]
    assert "missing" in Bag(folder).notes[0]


@pytest.mark.parametrize("kind", [*CompressionType, "db3"])
def test_a_file_cut_short_is_read_up_to_the_cut(lesson, foreign_bag, joint_states, tmp_path, kind):
    states = list(joint_states(lesson.samples[:1500]))
    whole = [serialize(JOINT_STATE, fields) for *_, fields in states]
    if kind == "db3":
        file = next(foreign_bag(states).glob("*.db3"))
    else:  # All in one chunk, of which the libraries would give nothing.
        writer = Writer(str(file := tmp_path / "run.mcap"), compression=kind)
        writer.start()
        schema = writer.register_schema(JOINT_STATE, "ros2msg", b"")
        channel = writer.register_channel("/joint_states", "cdr", schema)
        for index, data in enumerate(whole):
            writer.add_message(channel, index, data, index)
        writer.finish()
    content = file.read_bytes()
    for size in (0, 5, 100, *range(len(content) // 4, len(content) * 3 // 4, 19_997)):
        file.write_bytes(content[:size])
        bag = Bag(file)
        read = [data for _, _, data in bag.records()]
        assert read == whole[: len(read)] and "cut short" in bag.notes[0]
    assert len(read) > len(whole) / 3


@pytest.mark.parametrize("compression", [None, *rosbag1.Writer.CompressionFormat])
def test_a_ros1_bag_is_read_as_the_library_reads_it_and_also_after_a_crash(tmp_path, compression):
    writer = rosbag1.Writer(file := tmp_path / "run.bag")
    writer.chunk_threshold = 2000
    if compression:
        writer.set_compression(compression)
    with writer:
        store = get_typestore(Stores.ROS1_NOETIC)
        connection = writer.add_connection("/x", "std_msgs/msg/UInt32", typestore=store)
        for count in range(500):
            writer.write(connection, 10**9 + count, count.to_bytes(4, "little"))

    def read(bag):
        return [(time - 10**9, deserialize(t, data).data) for t, time, data in bag.records()]

    expected, content = [(count, count) for count in range(500)], file.read_bytes()
    assert read(bag := Bag(file)) == expected and not bag.notes
    file.write_bytes(content[: len(content) * 3 // 4])
    kept = read(bag := Bag(file))
    assert kept == expected[: len(kept)] and len(kept) > 200 and "cut short" in bag.notes[0]


def test_messages_in_a_crashed_recorders_journal_are_read_from_a_copy(
    lesson, panda, foreign_bag, joint_states, tmp_path
):
    folder = foreign_bag(joint_states(lesson.samples[:10]))
    with closing(sqlite3.connect(next(folder.glob("*.db3")), isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("INSERT INTO messages SELECT id + 10, topic_id, timestamp, data FROM messages")
        crashed = shutil.copytree(folder, tmp_path / "crashed")
    before = contents(crashed)
    assert len(times(crashed, panda)) == 20
    assert contents(crashed) == before


@pytest.mark.parametrize("name", ["x.mcap", "x.db3", "x.bag", "x.db3.zstd"])
def test_a_file_that_is_no_bag_is_refused(tmp_path, panda, name):
    (tmp_path / name).write_bytes(b"\xfftime,q1\n" * 100)
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        read_samples(tmp_path / name, panda)


def test_damage_in_the_middle_is_not_taken_for_data(lesson, panda, tmp_path):
    content = bytearray(next(lesson.path.glob("*.mcap")).read_bytes())
    content[len(content) // 5] ^= 0xFF
    (tmp_path / "damaged.mcap").write_bytes(content)
    with pytest.raises(InputError, match="Cannot read"):
        times(tmp_path / "damaged.mcap", panda)


def test_a_record_past_the_limit_is_refused(tmp_path, panda):
    (tmp_path / "x.mcap").write_bytes(b"\x89MCAP0\r\n\x06" + (2**40).to_bytes(8, "little"))
    with pytest.raises(InputError, match="limit of 512 MiB"):
        read_samples(tmp_path / "x.mcap", panda)


def test_the_joint_state_topic_is_found_or_the_candidates_are_listed(
    lesson, panda, foreign_bag, joint_states
):
    first, second = lesson.samples[:3], lesson.samples[3:5]
    other_arm = [*joint_states(first, "/other", [f"j{i}" for i in range(7)])]
    assert len(times(foreign_bag([*other_arm, *joint_states(second, "/a")], "one"), panda)) == 2
    two = [*joint_states(first, "/a"), *joint_states(second, "/b")]
    with pytest.raises(InputError, match="/a, /b; choose one with --topic"):
        times(path := foreign_bag(two, "two"), panda)
    assert len(times(path, panda, topic="b")) == 2
    named = joint_states(first[:1], f"/lab/{panda.profile.driver.joint_states}")
    assert len(times(foreign_bag([*two, *named], "named"), panda)) == 1


@pytest.mark.parametrize("effort", [[], [0.0] * 7, [np.nan] * 7])
def test_joint_states_without_efforts_are_an_error(
    lesson, panda, foreign_bag, joint_states, effort
):
    bare = [sample._replace(effort=effort) for sample in lesson.samples[:5]]
    with pytest.raises(InputError, match="no efforts"):
        times(foreign_bag(joint_states(bare)), panda)


def test_a_drivers_own_effort_topic_and_stop_signal_are_followed(
    lesson, panda, foreign_bag, joint_states
):
    stop = {"topic": "halted", "type": "std_msgs/msg/Bool", "field": "data", "person": [True]}
    settings = panda.profile.model_dump() | {"effort": {"topic": "torques"}, "stops": [stop]}
    arm = type(panda)(type(panda.profile).model_validate(settings), panda.urdf)
    samples = lesson.samples[:600]
    bare = joint_states(sample._replace(effort=[]) for sample in samples)
    halted = samples[500].time, "/halted", stop["type"], {"data": True}
    path = foreign_bag([*joint_states(samples, "/torques"), *bare, halted])
    np.testing.assert_array_equal(list(read_samples(path, arm))[-1].effort, samples[-1].effort)
    events = [e for e in Recording(path, arm).felt(Detector(arm)) if isinstance(e, Event)]
    assert (events[-1].kind, events[-1].end) == ("off", samples[500].time)


arrays = st.sampled_from([0, 2, 2, 2, 3]).flatmap(
    lambda n: st.lists(st.floats(allow_nan=False), min_size=n, max_size=n)
)
names = st.sampled_from([["a", "b"], ["a", "b"], ["b", "a"], ["abcde", "b"], ["a", "b", "c"]])


@given(st.lists(st.tuples(st.integers(0, 2**30), names, arrays, arrays, arrays), min_size=8))
def test_joint_states_decode_alike_whatever_came_before(states):
    topic, decode = BagTopic("/joint_states", JOINT_STATE, "", "cdr"), JointStateDecoder()
    for stamp, *rest in states:
        fields = dict(zip(["name", "position", "velocity", "effort"], rest, strict=True))
        time, *read = decode(
            topic, serialize(JOINT_STATE, fields | {"header": header_fields(stamp)})
        )
        assert [time, *map(list, read)] == [stamp, *rest]


def test_a_types_name_is_only_a_name():
    with pytest.raises(UnknownType, match="not a message type"):
        deserialize(BagTopic("/x", 'a/msg/B"""', "int8 x", "cdr"), b"\0\1\0\0\0")


def test_a_bags_robot_names_no_file_to_read(panda, tmp_path):
    profile = panda.profile.model_copy(update={"srdf": tmp_path / "arm.srdf.xacro"})
    robot = {"profile": profile.model_dump(mode="json"), "urdf": panda.urdf}
    writer = BagWriter(tmp_path / "bag")
    writer.write(ROBOT, 1, serialize(ROBOT.type, {"data": json.dumps(robot)}))
    writer.close()
    read = recorded_arm(tmp_path / "bag").profile
    assert (read.urdf, read.srdf) == (None, None)


def test_our_bags_are_standard(lesson):
    with AnyReader([lesson.path]) as reader:  # It follows metadata.yaml and the definitions.
        kinds = [
            reader.deserialize(data, c.msgtype).__msgtype__ for c, _, data in reader.messages()
        ]
    with next(lesson.path.glob("*.mcap")).open("rb") as file:
        indexed = list(make_reader(file, validate_crcs=True).iter_messages())
    assert len(kinds) == len(indexed) == Bag(lesson.path).topics.total()
    assert kinds.count(JOINT_STATE) == len(lesson.samples) >= 5000
    assert {topics.UPDATES.type, topics.ACTIVE_PLAN.type, topics.SCENE.type} < set(kinds)


def test_a_recording_survives_a_crash_and_is_never_overwritten(tmp_path):
    writer = BagWriter(tmp_path / "run")
    writer.write(topics.SCENE, 1, serialize(topics.SCENE.type, {"json": "kept"}))
    writer.flush()
    [(topic, _, data)] = Bag(tmp_path / "run").records()
    assert deserialize(topic, data).json == "kept"
    with pytest.raises(InputError, match="overwrites nothing"):
        BagWriter(tmp_path / "run")
    writer.close()
