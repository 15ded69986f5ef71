"""Starts the collision monitor, alone or in a running container, and RViz if asked."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import LoadComposableNodes, Node
from launch_ros.descriptions import ComposableNode
from launch_ros.substitutions import FindPackageShare

TOPICS = {
    "points": "The PointCloud2 topic",
    "joint_states": "The JointState topic",
    "joint_trajectory": "The JointTrajectory topic to look ahead along",
    "robot_description": "The latched URDF, unless the parameters hold one",
}
# Named for the monitor, as a launch file that includes this one passes on all its own arguments.
OPTIONS = {
    "monitor_params": ("", "A YAML file of the monitor's parameters"),
    "monitor_container": ("", "A running component container to load the monitor into"),
    "monitor_rviz": ("false", "Whether to start RViz"),
    "rviz_frame": ("base_link", "RViz's fixed frame"),
    "use_sim_time": ("false", "Whether time comes from /clock"),
}


def start(context: LaunchContext) -> list[Action]:
    def argument(name: str) -> str:
        return LaunchConfiguration(name).perform(context)

    remappings = [(topic, argument(f"{topic}_topic")) for topic in TOPICS]
    clock = {"use_sim_time": LaunchConfiguration("use_sim_time")}
    files = [argument("monitor_params")] if argument("monitor_params") else []
    for file in files:
        # launch_ros only warns of a missing file, and the monitor would run on its defaults.
        Path(file).read_bytes()
    common = {
        "package": "bpa_monitor",
        "name": "bpa_monitor",
        "parameters": [clock, *files],
        "remappings": remappings,
    }
    if argument("monitor_container"):
        monitor = LoadComposableNodes(
            target_container=argument("monitor_container"),
            composable_node_descriptions=[
                ComposableNode(plugin="bpa_monitor::MonitorNode", **common)
            ],
        )
    else:
        monitor = Node(executable="bpa_monitor", output="screen", **common)
    display = PathJoinSubstitution([FindPackageShare("bpa_monitor"), "rviz", "monitor.rviz"])
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", display, "-f", argument("rviz_frame")],
        parameters=[clock],
        remappings=remappings,
        condition=IfCondition(LaunchConfiguration("monitor_rviz")),
    )
    return [monitor, rviz]


def generate_launch_description() -> LaunchDescription:
    arguments = {f"{topic}_topic": (topic, text) for topic, text in TOPICS.items()} | OPTIONS
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])
