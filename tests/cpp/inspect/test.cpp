// Runs bpa_inspect, and reads its GLB with Assimp.
#include <assimp/scene.h>
#include <sys/wait.h>

#include <assimp/Importer.hpp>

#include "support/expect.hpp"
#include "support/user_input.hpp"

namespace {

using support::read_text;
using support::write_file;

// The egg swings on an arm of 1 about the base. The post is on its way, and the mast is not.
constexpr char kUrdf[] = R"(<!-- <robot name="old"> --><robot a='name="b"' name='r&amp;d'>
  <link name="base"><collision><geometry><box size="0.2 0.2 0.2"/></geometry></collision></link>
  <link name="post"><collision><origin xyz="0 1 0"/><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="mast"><collision><origin xyz="0 0 1"/><geometry><mesh filename="tet.obj"/></geometry></collision></link>
  <link name="arm"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
  <link name="&quot;egg&quot; &lt;&amp;&#10;\"><collision><origin xyz="1 0 0"/>
    <geometry><drake:ellipsoid a="0.1" b="0.2" c="0.3"/></geometry></collision></link>
  <joint name="a" type="fixed"><parent link="base"/><child link="post"/></joint>
  <joint name="b" type="fixed"><parent link="base"/><child link="mast"/></joint>
  <joint name="swing" type="revolute"><parent link="base"/><child link="arm"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="2"/></joint>
  <joint name="spin" type="continuous"><parent link="arm"/>
    <child link="&quot;egg&quot; &lt;&amp;&#10;\"/></joint></robot>)";
constexpr char kEgg[] = "\"egg\" <&\n\\", kEggInXml[] = "&#34;egg&#34; &#60;&#38;&#10;\\";

// What it prints.
std::string inspect(const std::string& arguments, int wanted_status) {
  const int status = std::system(("\"$PROGRAM\" " + arguments + " >printed 2>&1").c_str());
  std::string printed = read_text("printed");
  support::expect(WIFEXITED(status) && WEXITSTATUS(status) == wanted_status,
                  "another status with " + printed, __FILE__, __LINE__);
  return printed;
}

void bodies_and_hits_are_printed() {
  const std::string clear = inspect("arm.urdf", 0);
  EXPECT_CONTAINS(clear, "4      1 yes    yes    0.1 x 0.1 x 0.1            mast\n");
  EXPECT_CONTAINS(clear, "0.2 x 0.4 x 0.6            \"egg\" <&\\x0a\\\n");
  EXPECT_CONTAINS(clear, "Clear. The nearest are base and \"egg\" <&\\x0a\\, 0.8 apart.");
  EXPECT_CONTAINS(inspect("arm.urdf --joint swing=1.5707963", 1), "0.2 deep");
  EXPECT_CONTAINS(inspect("arm.urdf --joint=swing=1.5707963", 1), "0.2 deep");
  EXPECT_CONTAINS(inspect("arm.urdf --joints 3,0", 0), "swing (past its limit)");
  EXPECT_CONTAINS(inspect("tet.obj --obstacle tet.obj --at 0.15,0,0 --margin 0.1", 1),
                  "0.05 apart");
  EXPECT_CONTAINS(inspect("tet.obj --at 1,0,0 --obstacle tet.obj --room tet.obj", 0), "0.9 apart");
}

void mistakes_are_named() {
  EXPECT_CONTAINS(inspect("--help", 0), "--write-srdf");
  EXPECT_CONTAINS(inspect("", 2), "give a URDF");
  EXPECT_CONTAINS(inspect("absent.urdf", 2), "absent.urdf");
  EXPECT_CONTAINS(inspect("arm.urdf --joints 1", 2), "2 values: swing spin");
  EXPECT_CONTAINS(inspect("arm.urdf --joint swung=1", 2), "swing spin");
  EXPECT_CONTAINS(inspect("arm.urdf --margin -1", 2), "margin");
  EXPECT_CONTAINS(inspect("arm.urdf --glb absent/a.glb", 2), "absent/a.glb");
  EXPECT_CONTAINS(inspect("tet.obj --png ./tet.obj", 2), "would replace an input");
  EXPECT_CONTAINS(inspect("tet.obj --png out --glb=./out", 2), "would replace another output");
  EXPECT_CONTAINS(inspect("arm.urdf tet.obj", 2), "put --obstacle before");
  EXPECT_CONTAINS(inspect("arm.urdf --png", 2), "lacks its value");
  EXPECT_CONTAINS(inspect("-h", 0), "Usage");
}

void the_robots_own_files_are_kept() {
  inspect("tet.obj --glb 'é & b.glb'", 0);
  const std::string mesh = read_text("é & b.glb");
  write_file("own.urdf", R"(<robot><link name="a">
    <visual><material><texture filename='package://gone/skin.png'/></material></visual>
    <collision><geometry><mesh filename="é &amp; b.glb"/></geometry></collision>
    <visual><geometry><mesh filename="file:///gone/fine%20%C3%A9.glb"/></geometry></visual></link></robot>)");
  write_file("skin.png", "");
  write_file("fine é.glb", "");
  std::filesystem::remove("alias.glb");
  std::filesystem::create_symlink("é & b.glb", "alias.glb");
  for (const std::string output :
       {"--glb './é & b.glb'", "--glb alias.glb", "--glb 'fine é.glb'", "--png skin.png"}) {
    EXPECT_CONTAINS(inspect("own.urdf " + output, 2), "whose name is in the URDF");
  }
  EXPECT(read_text("é & b.glb") == mesh);
  write_file("b.glb", "");
  inspect("own.urdf --package-path . --glb b.glb", 0);
}

void the_scene_is_written() {
  inspect("arm.urdf --joints 1.4,0 --glb arm.glb --png arm.png", 1);
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFile("arm.glb", 0);
  EXPECT(scene && scene->mRootNode->mNumChildren == 7);
  const auto is_red = [&](const char* name) {
    const aiNode* node = scene->mRootNode->FindNode(name);
    EXPECT(node && node->mNumChildren == 1);
    const aiMesh* mesh = scene->mMeshes[node->mChildren[0]->mMeshes[0]];
    aiColor3D colour;
    scene->mMaterials[mesh->mMaterialIndex]->Get(AI_MATKEY_COLOR_DIFFUSE, colour);
    return colour.r > 10 * colour.g;
  };
  EXPECT(is_red(kEgg) && is_red("post") && !is_red("mast") && !is_red("base"));
  const aiNode* mark =
      scene->mRootNode->FindNode((std::string("contact on post with ") + kEgg).c_str());
  EXPECT(mark);
  // With y up, the post is at z = -1.
  const aiVector3D at = scene->mRootNode->mTransformation * mark->mTransformation * aiVector3D();
  EXPECT_NEAR((at - aiVector3D(0, 0, -1)).Length(), 0.1, 1e-5);

  // Its rows are stored as they are, so colours can be looked for.
  const std::string png = read_text("arm.png");
  const auto has_pixel = [&](auto is_wanted) {
    const auto byte = [&](size_t place) { return static_cast<unsigned char>(png[place]); };
    for (size_t i = 100; i + 6 < png.size(); ++i) {
      if (is_wanted(byte(i), byte(i + 1), byte(i + 2)) && png.compare(i, 3, png, i + 3, 3) == 0)
        return true;
    }
    return false;
  };
  EXPECT(png.compare(1, 3, "PNG") == 0);
  EXPECT(has_pixel([](int r, int g, int b) { return r > 200 && g > 30 && g < 45 && b < g; }));
  EXPECT(has_pixel([](int r, int g, int b) { return r > 200 && g > 170 && g < r && b == 0; }));
}

void only_proved_pairs_are_never() {
  EXPECT_CONTAINS(inspect("arm.urdf --write-srdf arm.srdf", 0),
                  "10 pairs, 5 Adjacent, 4 Never, 1 can touch");
  const std::string srdf = read_text("arm.srdf");
  EXPECT_CONTAINS(srdf, "<robot name='r&amp;d'>");
  EXPECT_CONTAINS(srdf, std::string("link1=\"mast\" link2=\"") + kEggInXml + "\" reason=\"Never\"");
  inspect("arm.urdf --srdf arm.srdf --joints 1.5,0", 1);
  EXPECT_CONTAINS(inspect("arm.urdf --srdf arm.srdf --write-srdf arm.srdf", 2),
                  "would replace an input");
  EXPECT_CONTAINS(inspect("arm.urdf --write-srdf few.srdf --effort 1", 0), "not settled");
}

}  // namespace

int main(int count, char** arguments) {
  EXPECT(count == 2 && setenv("PROGRAM", arguments[1], 1) == 0);
  write_file("arm.urdf", kUrdf);
  write_file("tet.obj",
             "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  bodies_and_hits_are_printed();
  mistakes_are_named();
  the_robots_own_files_are_kept();
  the_scene_is_written();
  only_proved_pairs_are_never();
}
