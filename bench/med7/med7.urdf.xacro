<?xml version="1.0"?>
<!-- KUKA LBR Med 7 R800 without a tool, for its torques alone: it has no shapes.
     The figures are those of lbr-stack/lbr_fri_ros2_stack, rounded. -->
<robot name="med7" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Joint n and the link that it turns. `travel` is in degrees either way, and `speed` in degrees a second. -->
  <xacro:macro name="axis" params="n at about travel speed kg centre xx yy zz yz">
    <joint name="lbr_A${n}" type="revolute">
      <parent link="lbr_link_${n - 1}"/>
      <child link="lbr_link_${n}"/>
      <origin xyz="${at}"/>
      <axis xyz="${about}"/>
      <limit lower="${-radians(travel)}" upper="${radians(travel)}" velocity="${radians(speed)}" effort="200"/>
    </joint>
    <link name="lbr_link_${n}">
      <inertial>
        <origin xyz="${centre}"/>
        <mass value="${kg}"/>
        <inertia ixx="${xx}" iyy="${yy}" izz="${zz}" iyz="${yz}" ixy="0" ixz="0"/>
      </inertial>
    </link>
  </xacro:macro>

  <link name="lbr_link_0"/>
  <xacro:axis n="1" at="0 0 0.1475" about="0 0 1" travel="170" speed="98"
              kg="3.271" centre="0 -0.0348 0.1233" xx="0.0206" yy="0.0197" zz="0.0073" yz="0.0037"/>
  <xacro:axis n="2" at="0 -0.0105 0.1925" about="0 1 0" travel="120" speed="98"
              kg="3.886" centre="0 0.0398 0.0869" xx="0.0306" yy="0.029" zz="0.0093" yz="0.0057"/>
  <xacro:axis n="3" at="0 0.0105 0.2075" about="0 0 1" travel="170" speed="100"
              kg="3.271" centre="0 0.0348 0.1233" xx="0.0206" yy="0.0197" zz="0.0073" yz="-0.0037"/>
  <xacro:axis n="4" at="0 0.0105 0.1925" about="0 -1 0" travel="120" speed="130"
              kg="3.886" centre="0 -0.0398 0.0869" xx="0.0305" yy="0.029" zz="0.0093" yz="-0.0057"/>
  <xacro:axis n="5" at="0 -0.0105 0.2075" about="0 0 1" travel="170" speed="140"
              kg="1.474" centre="0 -0.0298 0.0763" xx="0.0082" yy="0.0069" zz="0.0037" yz="0.0027"/>
  <xacro:axis n="6" at="0 -0.0707 0.1925" about="0 1 0" travel="120" speed="180"
              kg="2.317" centre="0 0.071 0.005" xx="0.0068" yy="0.0066" zz="0.0045" yz="0.0003"/>
  <xacro:axis n="7" at="0 0.0707 0.091" about="0 0 1" travel="175" speed="180"
              kg="0.25" centre="0 0 0.0138" xx="0.00017" yy="0.00017" zz="0.00029" yz="0"/>
  <joint name="flange" type="fixed">
    <parent link="lbr_link_7"/>
    <child link="lbr_link_ee"/>
    <origin xyz="0 0 0.035"/>
  </joint>
  <link name="lbr_link_ee"/>
</robot>
