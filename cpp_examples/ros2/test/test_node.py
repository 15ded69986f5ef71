"""Plays the crane of ../../monitor and its camera for the installed node.

The ball is at (1, 0, 1). The camera sees the world's (x, y, z) at (x, -y, 3 - z).
"""

import array
import math
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
import rclpy
import yaml
from ament_index_python import get_package_prefix, get_package_share_path
from composition_interfaces.srv import LoadNode, UnloadNode
from geometry_msgs.msg import TransformStamped
from rcl_interfaces.srv import SetParameters
from rclpy.duration import Duration
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import JointState, PointCloud2, PointField, TimeReference
from std_msgs.msg import Bool, Float64, String
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from visualization_msgs.msg import MarkerArray

URDF = Path(os.environ["CRANE_URDF"]).read_text()
BALL_AND_FLOOR = [1, 0, 1.9, 1, 0, 3]
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
PATIENCE = 60  # seconds, only ever spent by a test that fails
# Long enough for a busy machine.
AGES = {"max_joint_age": 1, "max_cloud_age": 3}
ANSWERS = {
    "collision": Bool,
    "clearance": Float64,
    "status": TimeReference,
    "markers": MarkerArray,
    "time_to_collision": Float64,
    "trajectory_status": TimeReference,
}
# As `ros2 launch` does, with everything in a namespace.
LAUNCH = """
import sys, launch, launch_ros.actions
namespace, file, *arguments = sys.argv[1:]
service = launch.LaunchService(noninteractive=True)
service.include_launch_description(launch.LaunchDescription([
    launch_ros.actions.PushRosNamespace(namespace),
    launch_ros.actions.SetRemap("/tf", "tf"),
    launch.actions.IncludeLaunchDescription(
        launch.launch_description_sources.PythonLaunchDescriptionSource(file),
        launch_arguments=[argument.split(":=") for argument in arguments]),
]))
sys.exit(service.run())
"""


def program(package, name):
    return f"{get_package_prefix(package)}/lib/{package}/{name}"


def to_messages(params):
    return [Parameter(name, value=value).to_parameter_msg() for name, value in params.items()]


def make_cloud(xyz, frame="camera", rows=1):
    cloud = PointCloud2(height=rows, width=len(xyz) // 3 // rows, point_step=12)
    cloud.header.frame_id = frame
    cloud.row_step = cloud.width * cloud.point_step
    cloud.fields = [
        PointField(name=name, offset=4 * place, datatype=PointField.FLOAT32, count=1)
        for place, name in enumerate("xyz")
    ]
    cloud.data = array.array("B", array.array("f", xyz).tobytes())
    return cloud


class Rig:
    """The rest of the robot, in a namespace of its own so that no real one hears it."""

    def __init__(self, folder):
        self.namespace = f"/test_{uuid.uuid4().hex}"
        self.node = rclpy.create_node("rig", namespace=self.namespace)
        self.params = folder / "monitor.yaml"
        self.log = folder / "log.txt"
        self.processes = []
        self.latest = {}
        for topic, kind in ANSWERS.items():
            self.node.create_subscription(
                kind, f"bpa_monitor/{topic}", lambda it, key=topic: self.latest.update({key: it}), 1
            )
        self.joint_states = self.node.create_publisher(JointState, "joint_states", 10)
        self.transforms = self.node.create_publisher(TFMessage, "tf", 10)
        self.clouds = None
        # What is sent over and over, unless it is None.
        self.joints = JointState(name=["slide", "swing"], position=[1.0, 0.0])
        self.cloud = make_cloud(BALL_AND_FLOOR)
        self.odometry = None

    def run(self, *command):
        with self.log.open("a") as log:
            self.processes.append(subprocess.Popen(command, stderr=log))

    def write_params(self, **params):
        self.params.write_text(yaml.dump({"/**": {"ros__parameters": AGES | params}}))

    def command(self, **params):
        self.write_params(**params)
        remappings = ["-r", f"__ns:={self.namespace}", "-r", "/tf:=tf"]
        node = program("bpa_monitor", "bpa_monitor")
        return [node, "--ros-args", *remappings, "--params-file", self.params]

    def start(self, **params):
        self.run(*self.command(**params))

    def start_container(self, name):
        names = ["-r", "__node:=container", "-r", f"__ns:={self.namespace}"]
        self.run(program("rclcpp_components", name), "--ros-args", *names)

    def call(self, kind, service, request):
        client = self.node.create_client(kind, service)
        assert client.wait_for_service(PATIENCE)
        reply = client.call_async(request)
        rclpy.spin_until_future_complete(self.node, reply, timeout_sec=PATIENCE)
        return reply.result()

    def offer_clouds(self, qos=5, topic="points"):
        if self.clouds:
            self.node.destroy_publisher(self.clouds)
        self.clouds = self.node.create_publisher(PointCloud2, topic, qos)

    def send_until(self, is_done):
        deadline = time.monotonic() + PATIENCE
        while len(self.latest) < len(ANSWERS) or not is_done():
            assert time.monotonic() < deadline, "\n".join(map(str, self.latest.values()))
            assert all(process.poll() is None for process in self.processes)
            stamp = self.node.get_clock().now().to_msg()
            if self.odometry:
                self.odometry.header.stamp = stamp
                self.transforms.publish(TFMessage(transforms=[self.odometry]))
            for publisher, message in (self.joint_states, self.joints), (self.clouds, self.cloud):
                if publisher and message:
                    message.header.stamp = stamp
                    publisher.publish(message)
            pause = time.monotonic() + 0.02
            while time.monotonic() < pause:
                rclpy.spin_once(self.node, timeout_sec=0.01)

    def expect(self, status, clearance=0.0):
        def is_answered():
            points = self.latest["markers"].markers[0].points
            drawn = math.dist(*[(it.x, it.y, it.z) for it in points]) if points else 0
            distances = [self.latest["clearance"].data, drawn]
            return (
                status in self.latest["status"].source
                and self.latest["collision"].data != (status == "clear")
                and distances == pytest.approx([clearance] * 2, abs=1e-4)
            )

        self.send_until(is_answered)

    def expect_forecast(self, status, least=0.0, most=0.0):
        self.send_until(
            lambda: (
                status in self.latest["trajectory_status"].source
                and least <= self.latest["time_to_collision"].data <= most
            )
        )


@pytest.fixture
def rig(tmp_path):
    rclpy.init()
    rig = Rig(tmp_path)
    yield rig
    for process in rig.processes:
        process.send_signal(signal.SIGINT)
    try:
        assert [process.wait(PATIENCE) for process in rig.processes] == [0] * len(rig.processes)
    finally:
        for process in rig.processes:
            process.kill()
        if rig.log.exists():
            print(rig.log.read_text())
        rig.node.destroy_node()
        rclpy.shutdown()


def test_answers_follow_the_input(rig):
    rig.start(robot_description=URDF)
    rig.expect("unknown: no cloud yet")
    rig.offer_clouds()
    rig.expect("clear", 0.9)
    rig.cloud = make_cloud([1, 0, 1.87])
    rig.expect("collision: ball and the cloud", 0.03)
    rig.cloud.data.pop()
    rig.expect("bytes are not")
    rig.cloud = make_cloud(BALL_AND_FLOOR, "nowhere")
    rig.expect("nowhere")
    rig.cloud = make_cloud([math.nan] * 3)
    rig.expect("no valid point")
    rig.cloud = make_cloud(BALL_AND_FLOOR, "/camera")
    rig.expect("clear", 0.9)
    rig.joints.position = [1.0]
    rig.expect("differ in count")
    rig.joints.position = [1.0, 0.0]
    rig.expect("clear", 0.9)
    rig.cloud = None
    rig.expect("unknown: the cloud is stamped")
    rig.joints = None
    rig.expect("unknown: swing is stamped")


def test_a_cloud_stays_put_as_the_base_moves(rig):
    rig.start(robot_description=URDF, fixed_frame="odom")
    rig.odometry = TransformStamped(child_frame_id="mast")
    rig.odometry.header.frame_id = "odom"
    rig.odometry.transform.translation.x = 3.0
    rig.cloud = make_cloud([4, 0, 1.6], "odom")
    rig.offer_clouds()
    rig.expect("clear", 0.5)
    rig.cloud = None
    rig.odometry.transform.translation.z = 0.47
    rig.expect("collision: ball and the cloud", 0.03)
    rig.odometry = None
    rig.expect("unknown: the pose of mast in odom is stamped")


def test_the_subscription_follows_the_publisher(rig):
    def reliability():
        return [
            subscriber.qos_profile.reliability
            for subscriber in rig.node.get_subscriptions_info_by_topic("points")
        ]

    rig.start(robot_description=URDF)
    rig.expect("no cloud yet")
    for qos, depth in (BEST_EFFORT, 3), (QoSProfile(depth=5), 2.8), (BEST_EFFORT, 2.6):
        rig.offer_clouds(qos)
        rig.cloud = make_cloud([1, 0, depth])
        rig.expect("clear", depth - 2.1)
        rig.send_until(lambda qos=qos: reliability() == [qos.reliability])


def socket_limit():
    limit = Path("/proc/sys/net/core/rmem_max")
    return int(limit.read_text()) if limit.exists() else 0


@pytest.mark.parametrize("is_set", [False, True])
def test_the_transport_is_chosen_unless_the_user_has(rig, monkeypatch, is_set):
    if is_set:
        monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "DEFAULT")
    rig.start()
    rig.expect("no robot_description yet")
    chosen = "clouds over UDP" if socket_limit() >= 2**21 else "net.core.rmem_max"
    assert ("FASTDDS_BUILTIN_TRANSPORTS is set" if is_set else chosen) in rig.log.read_text()


def test_clouds_that_do_not_come_are_unknown_and_logged(rig):
    rig.start(robot_description=URDF)
    rig.offer_clouds(BEST_EFFORT)
    rig.expect("clear", 0.9)
    rig.cloud = None
    rig.expect("unknown: the cloud is stamped")
    rig.send_until(lambda: "points has a publisher, but no cloud" in rig.log.read_text())


@pytest.mark.parametrize("qos", [QoSProfile(depth=5), BEST_EFFORT])
def test_every_large_cloud_is_answered(rig, qos):
    if qos is BEST_EFFORT and socket_limit() < 2**22:
        pytest.skip("net.core.rmem_max is too small to hold a whole cloud")
    rig.start(robot_description=URDF, max_cloud_age=PATIENCE)
    rig.offer_clouds(qos)
    rig.expect("clear", 0.9)
    rig.cloud = None
    floor = [it for i in range(640 * 480) for it in (i % 640 / 200, i // 640 / 200, 3)]
    cloud = make_cloud(floor, rows=480)
    for _ in range(10):
        stamp = rig.node.get_clock().now()
        cloud.header.stamp = stamp.to_msg()
        rig.clouds.publish(cloud)
        rig.send_until(
            lambda stamp=stamp: (
                abs((Time.from_msg(rig.latest["status"].time_ref) - stamp).nanoseconds) < 1000
            )
        )


def test_the_robot_comes_from_latched_topics(rig):
    urdfs = rig.node.create_publisher(String, "robot_description", LATCHED)
    srdfs = rig.node.create_publisher(String, "robot_description_semantic", LATCHED)
    urdfs.publish(String(data=URDF))
    rig.start()
    rig.offer_clouds()
    rig.cloud = make_cloud([1, 0, 3])
    rig.expect("clear", 0.9)
    urdfs.publish(String(data="<robot"))
    rig.expect("unknown: the robot was refused")
    rig.expect_forecast("unknown: the robot was refused")
    urdfs.publish(String(data=URDF.replace('radius="0.1"', 'radius="0.2"')))
    rig.expect("clear", 0.8)
    # With an SRDF, neighbours are tested unless it allows them.
    srdfs.publish(String(data="<robot name='crane'/>"))
    rig.expect("collision: mast and boom")


def test_no_robot_is_not_clear(rig):
    rig.start()
    rig.expect("unknown: no robot_description yet")
    rig.expect_forecast("unknown: no robot_description yet")


def test_parameters_cannot_change(rig):
    rig.start(robot_description=URDF, margin=1)
    rig.offer_clouds()
    rig.expect("collision: ball and the cloud", 0.9)
    changes = {"margin": 0.1, "robot_description": ""}
    request = SetParameters.Request(parameters=to_messages(changes))
    results = rig.call(SetParameters, "bpa_monitor/set_parameters", request).results
    assert len(results) == 2
    for result in results:
        assert not result.successful and "read-only" in result.reason


@pytest.mark.parametrize(
    "params, cause",
    [
        ({"margin": "wide"}, "margin must be of type double"),
        ({"margin": 0.01}, "margin must exceed filter_padding"),
        ({"robot_description": URDF, "ignored_links": ["tower"]}, "tower"),
    ],
)
def test_bad_parameters_stop_the_node(rig, params, cause):
    result = subprocess.run(
        rig.command(**params), check=False, capture_output=True, text=True, timeout=PATIENCE
    )
    assert result.returncode == 1 and cause in result.stderr + result.stdout


@pytest.mark.parametrize("qos", [QoSProfile(depth=1), BEST_EFFORT])
def test_it_looks_ahead(rig, qos):
    rig.start(robot_description=URDF)
    rig.offer_clouds()
    rig.expect("clear", 0.9)
    rig.expect_forecast("unknown: no trajectory yet")
    trajectories = rig.node.create_publisher(JointTrajectory, "joint_trajectory", qos)
    rig.send_until(trajectories.get_subscription_count)
    # The ball slides 1 m in 1000 s, and comes within the margin of a point after 0.86 m.
    point = JointTrajectoryPoint(positions=[2.0], time_from_start=Duration(seconds=1000).to_msg())

    def is_heard():
        trajectories.publish(JointTrajectory(joint_names=["slide"], points=[point]))
        return rig.latest["trajectory_status"].source == "clear"

    rig.send_until(is_heard)
    rig.expect_forecast("clear", math.inf, math.inf)
    rig.cloud = make_cloud([2, 0, 2])
    rig.expect_forecast("collision: ball and the cloud", 860 - 2 * PATIENCE, 860)
    status = rig.latest["trajectory_status"]
    assert status.time_ref.sec - status.header.stamp.sec == pytest.approx(860, abs=2)
    rig.joints.position = [0.5, 0.0]
    rig.expect_forecast("unknown: the robot is off its trajectory")
    trajectories.publish(JointTrajectory())
    rig.expect_forecast("it is empty")


@pytest.mark.parametrize("container", [None, "component_container", "component_container_mt"])
def test_the_launch_file(rig, container):
    rig.write_params(robot_description=URDF, margin=1.0)
    arguments = ["points_topic:=depth", f"monitor_params:={rig.params}"]
    if container:
        rig.start_container(container)
        arguments.append(f"monitor_container:={rig.namespace}/container")
    file = get_package_share_path("bpa_monitor") / "launch" / "monitor.launch.py"
    launch = subprocess.Popen([sys.executable, "-c", LAUNCH, rig.namespace, file, *arguments])
    # Once it has loaded a component, it has nothing more to do.
    if container:
        assert launch.wait(PATIENCE) == 0
    else:
        rig.processes.append(launch)
    rig.offer_clouds(topic="depth")
    rig.expect("collision: ball and the cloud", 0.9)


def test_the_component_loads_and_unloads_with_intra_process_messages(rig):
    rig.start_container("component_container")
    urdfs = rig.node.create_publisher(String, "robot_description", LATCHED)
    urdfs.publish(String(data=URDF))
    request = LoadNode.Request(
        package_name="bpa_monitor",
        plugin_name="bpa_monitor::MonitorNode",
        node_namespace=rig.namespace,
        parameters=to_messages(AGES),
        extra_arguments=to_messages({"use_intra_process_comms": True}),
    )
    loaded = rig.call(LoadNode, "container/_container/load_node", request)
    assert loaded.success, loaded.error_message
    rig.offer_clouds()
    rig.expect("clear", 0.9)
    request = UnloadNode.Request(unique_id=loaded.unique_id)
    assert rig.call(UnloadNode, "container/_container/unload_node", request).success
