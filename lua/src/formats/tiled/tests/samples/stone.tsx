<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="stone" tilewidth="16" tileheight="16" tilecount="3" columns="0">
 <tile id="0">
  <image width="16" height="16" source="floor.png"/>
 </tile>
 <tile id="1">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
  <image width="16" height="16" source="pillar.png"/>
 </tile>
 <tile id="2" type="chest">
  <properties>
   <property name="gold" type="int" value="5"/>
   <property name="locked" type="bool" value="false"/>
   <property name="weight" type="float" value="2"/>
  </properties>
  <image width="32" height="16" source="chest.png"/>
 </tile>
</tileset>
