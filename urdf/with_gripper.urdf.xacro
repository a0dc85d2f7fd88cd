<?xml version="1.0"?>
<!-- An arm with a plain parallel gripper of no particular make: 1 kg, and 9 cm between the open
     fingers. `arm` is a URDF file beside this one, and `flange` the link that it is bolted to. -->
<robot name="with_gripper" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="arm" default="iiwa.urdf"/>
  <xacro:arg name="flange" default="lbr_link_ee"/>
  <xacro:include filename="$(arg arm)"/>

  <xacro:macro name="block" params="size centre">
    <collision><origin xyz="${centre}"/><geometry><box size="${size}"/></geometry></collision>
    <visual><origin xyz="${centre}"/><geometry><box size="${size}"/></geometry><material name="white"/></visual>
  </xacro:macro>

  <joint name="gripper_mount" type="fixed">
    <parent link="$(arg flange)"/>
    <child link="gripper"/>
  </joint>
  <link name="gripper">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="1.0"/>
      <inertia ixx="0.0017" ixy="0" ixz="0" iyy="0.0008" iyz="0" izz="0.0015"/>
    </inertial>
    <xacro:block size="0.06 0.12 0.08" centre="0 0 0.04"/>
  </link>

  <joint name="left_finger_joint" type="prismatic">
    <parent link="gripper"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="130" velocity="0.1"/>
  </joint>
  <link name="left_finger"><xacro:block size="0.025 0.01 0.06" centre="0 0.005 0.03"/></link>

  <joint name="right_finger_joint" type="prismatic">
    <parent link="gripper"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="130" velocity="0.1"/>
    <mimic joint="left_finger_joint"/>
  </joint>
  <link name="right_finger"><xacro:block size="0.025 0.01 0.06" centre="0 -0.005 0.03"/></link>

  <joint name="gripper_tcp_joint" type="fixed">
    <parent link="gripper"/>
    <child link="gripper_tcp"/>
    <origin xyz="0 0 0.125"/>
  </joint>
  <link name="gripper_tcp"/>
</robot>
