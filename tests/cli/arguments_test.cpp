// Arguments and results as people have them. NumPy makes the files and the right values.

#include <fmt/core.h>

#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kKernels = R"(
typedef struct { uchar tag; float3 place; short2 cell; long id; float mass; } Body;
kernel void add(int n, global float* x) { x[get_global_id(0)] += n; }
kernel void keep(global void* a, global void* b) {}
kernel void push(global Body* bodies) {
  global Body* body = bodies + get_global_id(0);
  body->tag += 1;
  body->place.z += body->mass;
  body->cell.y -= 1;
  body->id += 1;
}
kernel void show(Body body) {
  printf("%d %g %d %ld %g\n", body.tag, body.place.z, body.cell.y, body.id, body.mass);
})";

constexpr const char* kBodies = R"(
fields = [('tag', 'u1'), ('place', 'f4', 3), ('cell', [('x', 'i2'), ('y', 'i2')]), ('id', 'i8'),
          ('mass', 'f4')]
bodies = np.array([(i, (i, .5, -i), (i, -i), 2**60 + i, i / 4) for i in range(6)], fields)
pushed = bodies.copy()
pushed['tag'] += 1
pushed['place'][:, 2] += pushed['mass']
pushed['cell']['y'] -= 1
pushed['id'] += 1
)";

class ArgumentsTest : public CommandFixture {
 protected:
  ArgumentsTest() { sandbox.Write("k.cl", kKernels); }

  /// Runs Python, in which `run` calls vk-run, requires success and gives its standard error.
  void WithNumPy(const std::string& script) const {
    sandbox.Write("script.py", R"(import numpy as np, subprocess
def run(line):
    result = subprocess.run(['vk-run', *line.split()], stderr=subprocess.PIPE, text=True)
    assert result.returncode == 0, line + '\n' + result.stderr
    return result.stderr
same = np.testing.assert_array_equal
)" + script);
    Output("/usr/bin/python3 -W ignore script.py");
  }

  const std::string add = "vk-run k.cl --entry add --global 3 ";
};

TEST_F(ArgumentsTest, NamedArgumentsComeInAnyOrder) {
  for (const char* words : {"--arg 'x=f32[3]=iota' --arg n=7", "--arg 'x=f32[3]=iota' --arg 7",
                            "--arg 'f32[]=0,1,2' --arg 0=7"}) {
    EXPECT_EQ(Output(add + words + " --print x"), "7\n8\n9\n");
  }
  EXPECT_THAT(Errors(2, add + "--arg n=1 --arg 0=2"), HasSubstr("argument 0 (n) is given twice"));
  EXPECT_THAT(Errors(2, add + "--arg n=1"), HasSubstr("nothing is given for argument 1 (x)"));
  EXPECT_THAT(Errors(2, "vk-run k.cl --entry push --arg bodys=null --arg 1"),
              HasSubstr("no such argument as 'bodys'"));
  EXPECT_THAT(Errors(2, "vk-run k.cl --entry push --arg bodeis=null"),
              HasSubstr("did you mean bodies?"));
}

TEST_F(ArgumentsTest, RandomValuesAreNumPys) {
  WithNumPy(R"(
def draw(a, b, seed):
    run(f'k.cl --entry keep --arg b={b} --arg a={a} {seed} --save a=a.npy --save b=b.npy')
    return np.load('a.npy'), np.load('b.npy')

a, b = draw('f32[20,50]=random', 'f64[99]=random:-3,1e3', '--seed 4000000000')
state = np.random.RandomState(4000000000)
same(a, state.uniform(0, 1, (20, 50)).astype('f4'))
same(b, state.uniform(-3, 1e3, 99))

a, b = draw('i16[500]=random:-5,6', 'i64[99]=random', '')
state = np.random.RandomState(0)
same(a, state.randint(-5, 6, 500, 'i8'))
same(b, state.randint(-2**63, 2**63, 99, 'i8'))

a, b = draw('u8[999]=random', 'f16[50000]=random', '--seed 1')
same(a, np.random.RandomState(1).randint(0, 256, 999, 'i8'))
assert b.min() >= 0 and b.max() == np.nextafter(np.float16(1), np.float16(0))
)");
  EXPECT_THAT(Errors(2, add + "--arg 1 --arg 'f32[3]' --seed 1"), HasSubstr("no effect"));
}

TEST_F(ArgumentsTest, RecordsGoInAndComeOutWhateverTheirPadding) {
  WithNumPy(std::string(kBodies) + R"(
packed = np.dtype(fields)
for dtype in packed, np.dtype(fields, align=True), packed.newbyteorder('>'):
    np.save('in.npy', np.asfortranarray(bodies.astype(dtype).reshape(2, 3)))
    assert not run('k.cl --entry push --global 6 --arg @in.npy --save 0=got.npy --save 0=got.csv')
    assert np.load('got.npy').dtype == dtype.newbyteorder('<')
    same(np.load('got.npy'), pushed.astype(dtype).reshape(2, 3))

# Text keeps all 64 bits, and so does a conversion from doubles.
np.save('pushed.npy', pushed.astype(np.dtype(fields, align=True)))
run('k.cl --entry keep --arg @pushed.npy --arg null --expect 0=got.csv')
np.save('wide.npy', bodies.astype([(f[0], 'f8', *f[2:]) if f[1] == 'f4' else f for f in fields]))
run('k.cl --entry push --global 6 --arg struct[]=@wide.npy --expect 0=pushed.npy --save 0=got.npy')
assert np.load('got.npy').itemsize == 64
same(np.load('got.npy')['place'], pushed['place'])

# As PyOpenCL declares it, a float3 has four floats.
full = np.zeros(1, {'names': ['tag', 'place', 'cell', 'id', 'ma\xdf'], 'itemsize': 64,
                    'formats': ['u1', '4f4', '2i2', 'i8', 'f4'], 'offsets': [0, 16, 32, 40, 48]})
full['ma\xdf'] = 2
np.save('in.npy', full)
assert not run('k.cl --entry push --arg @in.npy --save 0=got.npy')
assert np.load('got.npy').dtype == full.dtype
same(np.load('got.npy')['place'], [[0, 0, 2, 0]])
np.save('one.npy', bodies[5])
)");
  EXPECT_THAT(Errors(2, "vk-run k.cl --entry push --arg @wide.npy"),
              AllOf(HasSubstr("f64 at 1"), HasSubstr("'struct[]=@wide.npy' converts")));
  EXPECT_EQ(Output("vk-run k.cl --entry push --arg @one.npy --print 0"),
            "tag place[0] place[1] place[2] cell.x cell.y id mass\n"
            "6 5 0.5 -3.75 5 -6 1152921504606846982 1.25\n");
  EXPECT_THAT(Output("vk-run k.cl --entry push --arg @one.npy --print 0 --json"),
              HasSubstr(R"("values":[{"tag":6,"place[0]":5,)"));
}

TEST_F(ArgumentsTest, AKernelsFieldsHaveTheirNamesAndSigns) {
  sandbox.Write("k.cl", R"(
typedef uint Count;
typedef struct { ushort low; char high; } Span;
typedef struct { Count count; uchar2 tint; Span spans[2]; struct { ulong id; }; int debt; } Item;
kernel void fill(global Item* item) {
  *item = (Item){4000000000u, (uchar2)(200, 1), {{1, 2}, {60000, -3}}, {ULONG_MAX}, -4};
})");
  EXPECT_EQ(Output("vk-run k.cl --arg 'struct[1]' --print 0 --save 0=got.npy"),
            "count tint[0] tint[1] spans[0].low spans[0].high spans[1].low spans[1].high id debt\n"
            "4000000000 200 1 1 2 60000 -3 18446744073709551615 -4\n");
  WithNumPy("same(np.load('got.npy')['count'], [4000000000])");
}

TEST_F(ArgumentsTest, ACudaKernelsFieldsHaveTheirNamesAndSigns) {
  sandbox.Write("k.cu", R"(
namespace geo { struct Point { float x, y; }; }
template <typename T> struct Span { T low, high; };
struct Base { unsigned id; };
class Item : public Base { public: geo::Point at; Span<unsigned short> span; uchar2 tint; int debt; };
__global__ void fill(geo::Point at, Item* item) {
  item->id = 4000000000u;
  item->at = at;
  item->span = {1, 60000};
  item->tint = make_uchar2(200, 1);
  item->debt = -4;
})");
  WithNumPy("np.save('at.npy', np.array((2, 1), [('y', 'f4'), ('x', 'f4')]))");
  EXPECT_EQ(Output("vk-run k.cu --arg @at.npy --arg 'struct[1]' --print item"),
            "id at.x at.y span.low span.high tint.x tint.y debt\n"
            "4000000000 1 2 1 60000 200 1 -4\n");
}

TEST_F(ArgumentsTest, RecordsForAnUntypedPointerMustBeAligned) {
  sandbox.Write("k.cl", R"(kernel void k(global void* p) { printf("%d", ((global int*)p)[1]); })");
  WithNumPy(R"(
for name, align in ('packed.npy', False), ('aligned.npy', True):
    np.save(name, np.array([(1, 7)], np.dtype('i1,i4', align=align)))
)");
  EXPECT_EQ(Output("vk-run k.cl --arg @aligned.npy"), "7");
  EXPECT_THAT(Errors(2, "vk-run k.cl --arg @packed.npy"), HasSubstr("align=True"));
}

TEST_F(ArgumentsTest, StructsOfOneNameKeepTheirOwnFields) {
  sandbox.Write("k.cu", R"(
template <typename T, int N> struct Row { T cells[N], last; };
namespace flat { struct Point { int x, y; }; }
namespace turned { struct Point { int y, x; }; }
__global__ void fill(Row<int, 1>* a, Row<unsigned, 1>* b, Row<unsigned, 2>* c, flat::Point* d,
                     turned::Point* e) {
  a->last = b->last = c->last = -1;
  d->x = e->x = 1;
})");
  EXPECT_EQ(Output("vk-run k.cu $(for i in 0 1 2 3 4; do echo --arg struct[1] --print $i; done)"),
            "cells last\n0 -1\n\ncells last\n0 4294967295\n\n"
            "cells[0] cells[1] last\n0 0 4294967295\n\nx y\n1 0\n\ny x\n0 1\n");
}

TEST_F(ArgumentsTest, AKernelsFieldsAreMatchedByName) {
  sandbox.Write("k.cl", R"(
typedef struct { float x, y; float2 speed; } Point;
kernel void show(Point a, global Point* b) {
  printf("%g %g %v2hlg %g %g %v2hlg\n", a.x, a.y, a.speed, b->x, b->y, b->speed);
})");
  sandbox.Write("in.csv", "y,speed[0],speed[1],x\n2,3,4,1\n");
  WithNumPy(R"(np.save('in.npy', np.array([(2, (3, 4), 1)],
    [('y', 'f4'), ('speed', [('u', 'f4'), ('v', 'f4')]), ('x', 'f4')])))");
  for (const std::string words : {"@in.npy --arg @in.npy", "@in.csv --arg 'struct[]=@in.csv'"})
    EXPECT_EQ(Output("vk-run k.cl --arg " + words), "1 2 3,4 1 2 3,4\n");
}

TEST_F(ArgumentsTest, FieldsMeetByNameAsFarAsNamesGo) {
  sandbox.Write("k.cl", R"(
typedef struct { float x, y, mass; } Point;
kernel void show(Point a, global Point* b) { printf("%g %g %g %g %g %g\n", a.x, a.y, a.mass, b->x, b->y, b->mass); })");
  sandbox.Write("in.csv", "m,Y,X\n3,2,1\n");
  WithNumPy(R"(
np.save('in.npy', np.array([(3, 2, 1)], [('m', 'f4'), ('Y', 'f4'), ('X', 'f4')]))
np.save('other.npy', np.array([(1, 2, 3)], [('u', 'f4'), ('v', 'f4'), ('mass', 'f4')]))
np.save('plain.npy', np.array([(1, 2, 3)], 'f4,f4,f4')))");
  for (const std::string words :
       {"@in.npy --arg @in.npy", "@in.csv --arg 'struct[]=@in.csv'", "@plain.npy --arg @plain.npy"})
    EXPECT_EQ(Output("vk-run k.cl --arg " + words), "1 2 3 1 2 3\n");
  for (const char* text : {"mass;y;x;\n3;2;1;\n", "# mass, y, x\n3 2 1\n", "# mass in kg\n1 2 3\n",
                           "mass,y,x\nkg,m,m\n3,2,1\n"}) {
    sandbox.Write("in.csv", text);
    EXPECT_EQ(Output("vk-run k.cl --arg @in.csv --arg 'struct[]=@in.csv'"), "1 2 3 1 2 3\n");
  }
  sandbox.Write("other.csv", "u,v,mass\n1,2,3\n");
  for (const std::string other : {"@other.npy", "'struct[]=@other.csv'"}) {
    EXPECT_THAT(Errors(0, "vk-run k.cl --arg @in.npy --arg " + other),
                HasSubstr("matched in order, such as 'u' to 'x' and 'v' to 'y'"));
  }
  Output("clprintf2vk k.cl -q -o k.spv");
  EXPECT_EQ(Output("vk-run k.spv --arg @in.npy --arg @in.npy"), "1 2 3 1 2 3\n");
}

TEST_F(ArgumentsTest, AModuleWithoutNamesOrSignsDrawsWarnings) {
  sandbox.Write("k.spvasm", R"(
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "k"
    %void = OpTypeVoid
    %int = OpTypeInt 32 0
    %pair = OpTypeStruct %int %int
    %pointer = OpTypePointer CrossWorkgroup %pair
    %type = OpTypeFunction %void %pair %pointer
    %main = OpFunction %void None %type
    %value = OpFunctionParameter %pair
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    OpStore %out %value
    OpReturn
    OpFunctionEnd)");
  WithNumPy(R"(
np.save('named.npy', np.zeros(1, [('low', 'u4'), ('high', 'u4')]))
np.save('plain.npy', np.zeros(1, 'u4,u4')))");
  const std::string run = "vk-run k.spvasm --print 1 --arg ";
  EXPECT_EQ(Output(run + "'{1,2}' --arg 'struct[1]'"), "f0 f1\n1 2\n");
  EXPECT_EQ(Output(run + "'{1,4000000000}' --arg @plain.npy"), "f0 f1\n1 4000000000\n");
  EXPECT_THAT(Errors(0, run + "'{1,4000000000}' --arg 'struct[1]'"),
              HasSubstr("whether 'f1' has a sign, so its -294967296 may mean 4000000000"));
  for (const std::string words : {"@named.npy --arg 'struct[1]'", "'{1,2}' --arg @named.npy",
                                  "'{1,2}' --arg 'struct[]=@named.npy'"})
    EXPECT_THAT(Errors(0, run + words), HasSubstr("'low' to 'f0' and 'high' to 'f1'"));
}

TEST_F(ArgumentsTest, AFileIsNeverCutIntoOtherRows) {
  WithNumPy("np.save('tall.npy', np.arange(6).reshape(3, 2))");
  sandbox.Write("tall.csv", "a,b\n0,1\n2,3\n4,5\n");
  const std::string run = "vk-run k.cl --entry keep --arg null --arg ";
  for (const std::string file : {"tall.npy", "tall.csv"}) {
    const auto with = [&](std::string_view shape) {
      return fmt::format("{}'i32[{}]=@{}'", run, shape, file);
    };
    for (const char* shape : {"2,3", "4,3", "2,1,3"})
      EXPECT_THAT(Errors(2, with(shape)), HasSubstr(file + " has the shape [3,2]"));
    for (const char* shape : {"", "6", "3,2", "3,1,2", "1,6", "6,1"})
      Output(fmt::format("{} --expect 1={}", with(shape), file));
    EXPECT_EQ(Output(with("2,3,2") + " --print 1"), "0 1\n2 3\n4 5\n0 1\n2 3\n4 5\n");
    EXPECT_THAT(Errors(1, fmt::format("{}'i32[2,3]=iota' --expect 1={}", run, file)),
                HasSubstr("has the shape [3,2], and the buffer has [2,3]"));
  }
  // Text has no more than rows and columns, or is only wrapped.
  Output(run + "'i32[2,3,4]=iota' --save 1=cube.csv");
  Output(run + "'i32[2,3,4]=@cube.csv' --expect 1=cube.csv");
  sandbox.Write("wrapped.txt", "0 1 2 3\n4 5\n");
  Output(run + "'i32[2,3]=iota' --expect 1=wrapped.txt");
}

TEST_F(ArgumentsTest, NumbersWithoutTheirElementsPaddingDrawAWarning) {
  sandbox.Write("k.cl", R"(kernel void k(global float3* p) { printf("%g\n", p[1].x); })");
  const auto write_shader = [&](const char* name, const std::string& layout, const char* member,
                                const char* value) {
    sandbox.Write(name,
                  "#version 450\n#extension GL_EXT_debug_printf : enable\n"
                  "#extension GL_EXT_scalar_block_layout : enable\nlayout(binding = 0, " +
                      layout + ") buffer B { " + member +
                      "; };\nvoid main() { debugPrintfEXT(\"%g\", " + value + "); }");
  };
  write_shader("vectors.comp", "std430", "vec3 p[]", "p[1].x");
  write_shader("matrices.comp", "std430", "mat2x3 p[]", "p[0][1].x");
  write_shader("packed.comp", "scalar", "vec3 p[]", "p[1].x");
  write_shader("floats.comp", "std140", "float p[]", "p[3]");
  sandbox.Write("rows.csv", "1,2,3\n4,5,6\n7,8,9\n10,11,12\n");
  for (const std::string module : {"k.cl", "vectors.comp", "matrices.comp", "floats.comp"}) {
    const std::string run = "vk-run " + module + " --arg ";
    EXPECT_THAT(Errors(0, run + "'f32[24]=iota'"), HasSubstr("lack the padding")) << module;
    EXPECT_EQ(Output(run + "'struct[]=1,2,3,4,5,6'"), "4\n");
    EXPECT_EQ(Output(run + "'f32[1024]'"), "0\n");
  }
  for (const std::string module : {"k.cl", "vectors.comp"}) {
    const std::string run = "vk-run " + module + " --arg ";
    for (const char* tight : {"'f32[4,3]'", "'f32[]=@rows.csv'"})
      EXPECT_THAT(Errors(2, run + tight), HasSubstr("lack the padding")) << tight;
    EXPECT_THAT(Errors(0, run + "'f32[30]'"), HasSubstr("lack the padding"));
    EXPECT_EQ(Output(run + "'struct[]=@rows.csv'"), "4\n");
    EXPECT_EQ(Output(run + "'f32[3,4]=iota'"), "4\n");
    EXPECT_EQ(Output(run + "'f32[]=1,2,3,0,4,5,6,0,7,8,9,0'"), "4\n");
  }
  EXPECT_EQ(Output("vk-run packed.comp --arg 'f32[]=@rows.csv'"), "4\n");
}

TEST_F(ArgumentsTest, AShadersFieldsAreMatchedByName) {
  sandbox.Write("k.comp", R"(#version 450
struct Item { int count; vec2 size; float weight; };
layout(binding = 0) buffer Items { Item items[]; };
void main() { items[1].weight = items[1].size.y * items[1].count; })");
  WithNumPy(R"(
np.save('in.npy', np.array([(0, (1, 2), 3)] * 2, [('weight', 'f4'), ('size', '2f4'), ('count', 'i4')]))
assert not run('k.comp --arg @in.npy --save 0=got.npy')
same(np.load('got.npy')['weight'], [0, 6])
)");
  EXPECT_EQ(Output("vk-run k.comp --arg 'struct[2]={2,0,4,0}' --print items"),
            "count size[0] size[1] weight\n2 0 4 0\n2 0 4 8\n");
}

TEST_F(ArgumentsTest, ARecordIsLaidOutAsAUniformBlockIs) {
  sandbox.Write("k.comp", R"(#version 450
#extension GL_EXT_debug_printf : enable
layout(binding = 0) uniform Settings { float gain; float taps[2]; };
void main() { debugPrintfEXT("%g %g", gain, taps[1]); })");
  WithNumPy("np.save('in.npy', np.array((1, (2, 3)), [('gain', 'f4'), ('taps', '2f4')]))");
  EXPECT_EQ(Output("vk-run k.comp --arg @in.npy"), "1 3\n");
}

TEST_F(ArgumentsTest, AStructByValueComesFromAFile) {
  WithNumPy(std::string(kBodies) + "np.save('one.npy', bodies[5]); np.save('all.npy', bodies)");
  sandbox.Write("one.csv", "tag,x,y,z,a,b,id,mass\r\n5,5,0.5,-5,5,-5,1152921504606846981,1.25\r\n");
  for (const std::string file : {"one.npy", "one.csv", "- < one.npy"}) {
    EXPECT_EQ(Output("vk-run k.cl --entry show --arg @" + file),
              "5 -5 -5 1152921504606846981 1.25\n");
  }
  EXPECT_THAT(Errors(2, "vk-run k.cl --entry show --arg @all.npy"), HasSubstr("holds 6"));
}

TEST_F(ArgumentsTest, ExpectSetsTheStatusAndShowsTheFirstDifferences) {
  const std::string command = add + "--arg 1 --arg 'f32[2,6]=iota' --expect x=want.txt ";
  sandbox.Write("want.txt", "1 2 3 3 4 5\n6 7 8 9 10 11\n");
  EXPECT_EQ(Output(command), "");
  sandbox.Write("want.txt", "1 2.5 3 3 4 5\n6 7 8 9 10 12\n");
  EXPECT_EQ(Errors(1, command + "--save x=got.txt"),
            "k.cl: error: argument 1 (x) differs from want.txt in 2 of 12 values\n"
            "  [0,1] is 2, expected 2.5\n  [1,5] is 11, expected 12\n"
            "  note: the largest difference is 1, at [1,5]; the largest relative one is 0.2\n");
  EXPECT_EQ(Slurp(sandbox / "got.txt"), "1 2 3 3 4 5\n6 7 8 9 10 11\n");
  EXPECT_EQ(Output(command + "--tolerance 1"), "");
  EXPECT_THAT(Errors(1, command + "--tolerance rel:0.1"), HasSubstr("1 of 12 values\n  [0,1]"));
  EXPECT_THAT(Errors(2, command + "--save x=want.txt"), HasSubstr("replace the expected"));
  EXPECT_THAT(Errors(2, add + "--tolerance 1"), HasSubstr("without --expect"));
}

TEST_F(ArgumentsTest, APictureIsAsExpectedOfItsOwnFile) {
  for (const std::string shape : {"2,3", "2,3,2", "2,3,3", "2,3,4"}) {
    const std::string command =
        "vk-run k.cl --entry keep --arg 'u8[" + shape + "]=iota' --arg null";
    EXPECT_EQ(Output(command + " --save 0=a.png"), "");
    EXPECT_EQ(Output(command + " --expect 0=a.png"), "");
  }
}

TEST_F(ArgumentsTest, AnotherNumberTypeDrawsAWarning) {
  for (const std::string buffer : {"i32[]=1,2,3", "f64[3]", "u8[12]=iota"}) {
    EXPECT_THAT(Errors(0, add + "--arg 1 --arg '" + buffer + "'"),
                AllOf(HasSubstr("warning: argument 1 (x)"), HasSubstr("points to f32")));
  }
  EXPECT_EQ(Output(add + "--arg 1 --arg 'u8[12]'"), "");
}

TEST_F(ArgumentsTest, TextAndRawBytesAreNeverConfused) {
  EXPECT_EQ(Output("seq 3 | " + add + "--arg 1 --arg 'f32[]=@-' --print x"), "2\n3\n4\n");
  EXPECT_EQ(Output(add + "--arg 1 --arg 'f32[3]' --save x=- | " + add +
                   "--arg 1 --arg 'f32[]=@-' --print x"),
            "2\n2\n2\n");
  EXPECT_THAT(Errors(1, "seq 6 | " + add + "--arg 1 --arg @-"), HasSubstr("holds text"));
  for (const std::string name : {"out.npz", "out.json", "out.JPG"}) {
    EXPECT_THAT(Errors(2, add + "--arg 1 --arg 'f32[3]' --save x=" + name),
                HasSubstr("not written"));
  }
}

TEST_F(ArgumentsTest, ListsComeAsJson) {
  Output("vk-run k.cl --list --json > kernels.json; vk-run --list-devices --json > devices.json");
  WithNumPy(R"(
import json
kernels = {kernel['name']: kernel for kernel in json.load(open('kernels.json'))['kernels']}
assert [p['name'] for p in kernels['add']['parameters']] == ['n', 'x']
assert kernels['push']['parameters'][0]['pointee']['size'] == 64
subprocess.run(kernels['push']['command'], shell=True, check=True)
device = json.load(open('devices.json'))['devices'][0]
text = subprocess.check_output(['vk-run', '--list-devices'], text=True)
assert device['subgroup_size'] > 0 and f"subgroup size: {device['subgroup_size']}" in text
assert device['missing_features'] and all(name in text for name in device['missing_features'])
)");
  EXPECT_THAT(Output("vk-run k.cl --list --json --entry add"), Not(HasSubstr("push")));
}

}  // namespace
}  // namespace clprintf2vk
