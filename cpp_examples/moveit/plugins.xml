<library path="bpa_moveit">
  <class name="bpa" type="bpa_moveit::DefaultPlugin" base_class_type="collision_detection::CollisionPlugin">
    <description>libbpa. The robot's closed meshes are solid, and the world's are surfaces.</description>
  </class>
  <class name="bpa_solid" type="bpa_moveit::SolidPlugin" base_class_type="collision_detection::CollisionPlugin">
    <description>libbpa. Every closed mesh is solid.</description>
  </class>
  <class name="bpa_surfaces" type="bpa_moveit::SurfacesPlugin" base_class_type="collision_detection::CollisionPlugin">
    <description>libbpa. Every mesh is a surface, as in FCL.</description>
  </class>
</library>
