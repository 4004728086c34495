#include "runner/compile/opencl_toolchain.h"
#include "runner/compile/source.h"
#include "runner/compile/text_in_memory.h"
#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

/// Clang runs through a script that counts its calls.
class SourceCache : public CommandFixture {
 protected:
  SourceCache() {
    const OpenClToolchain tools = FindOpenClToolchain();
    clang_ = "tools/clang-" + std::to_string(tools.version);
    sandbox.Write(clang_, "#!/bin/sh\necho >>calls\nexec '" + tools.clang + "' \"$@\"\n");
    Output("chmod +x " + clang_);
    sandbox.Write("src/k.cl",
                  "#include \"a b/value.h\"\nkernel void k() { printf(\"%d\", VALUE); }");
    sandbox.Write("second/a b/value.h", "#define VALUE 1\n");
  }

  /// What the kernel prints after `change`, and whether it was compiled.
  std::string Run(const std::string& change = "", const std::string& options = "") const {
    // A file that is as new as the run might still be changing, and is not trusted.
    return Output("export CLPRINTF2VK_CACHE=cache CLPRINTF2VK_CLANG=$PWD/" + clang_ + "\n" +
                  change +
                  "\nsleep 0.02; : >calls\n"
                  "vk-run src/k.cl -I first -I second --transport direct --global 1 " +
                  options + "\nif [ -s calls ]; then echo ' compiled'; else echo ' kept'; fi");
  }

  std::string clang_;
};

TEST_F(SourceCache, GivesClangWellFormedTunables) {
  const std::string spy = "sed -i '2s/.*/echo \"$GLIBC_TUNABLES\" >tunables/' " + clang_;
  Run(spy + "; unset GLIBC_TUNABLES");
  EXPECT_THAT(Output("cat tunables"),
              testing::MatchesRegex("[a-z_.]+=[0-9]+(:[a-z_.]+=[0-9]+)*\n"));
  Run("export GLIBC_TUNABLES=glibc.malloc.top_pad=1", "-D AGAIN");
  EXPECT_THAT(Output("cat tunables"), testing::EndsWith(":glibc.malloc.top_pad=1\n"));
}

TEST_F(SourceCache, ServesAnUnchangedSourceAndNoticesEachChange) {
  EXPECT_EQ(Run(), "1 compiled\n");
  EXPECT_EQ(Run(), "1 kept\n");
  EXPECT_EQ(Run("touch src/k.cl second/*/value.h src/unrelated.h"), "1 kept\n");
  EXPECT_EQ(Run("cp -p second/*/value.h old.h; sed -i s/1/2/ second/*/value.h\n"
                "touch -r old.h second/*/value.h"),
            "2 compiled\n");
  EXPECT_EQ(Run("sed -i 's/VALUE)/VALUE * FACTOR)/' src/k.cl", "-DFACTOR=3"), "6 compiled\n");
  EXPECT_EQ(Run("", "-DFACTOR=4"), "8 compiled\n");
  EXPECT_EQ(Run("", "-DFACTOR=3"), "6 kept\n");
  EXPECT_EQ(Run("echo >>" + clang_, "-DFACTOR=3"), "6 compiled\n");
}

TEST_F(SourceCache, NoticesAHeaderThatHidesAnother) {
  EXPECT_EQ(Run(), "1 compiled\n");
  EXPECT_EQ(Run("mkdir -p 'first/a b'; echo '#define VALUE 2' >'first/a b/value.h'"),
            "2 compiled\n");
  EXPECT_EQ(Run("mkdir 'src/a b'; echo '#define VALUE 3' >'src/a b/value.h'"), "3 compiled\n");
  EXPECT_EQ(Run("rm -r 'src/a b'"), "2 compiled\n");
}

TEST_F(SourceCache, KeepsNothingThatAsksForAMissingFile) {
  sandbox.Write("second/a b/value.h",
                "#if __has_include(\"x.h\")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n");
  EXPECT_EQ(Run(), "1 compiled\n");
  EXPECT_EQ(Run("touch second/x.h"), "2 compiled\n");
}

TEST_F(SourceCache, CompilesWhenItIsDamagedUnusableOrOff) {
  EXPECT_EQ(Run(), "1 compiled\n");
  EXPECT_EQ(Run("sed -i s/%d/%f/ cache/*/*/*"), "1 compiled\n");
  EXPECT_EQ(Run("truncate -s 5 cache/*/*/*"), "1 compiled\n");
  EXPECT_EQ(Run(), "1 kept\n");
  EXPECT_EQ(Run("CLPRINTF2VK_CACHE=off"), "1 compiled\n");
  EXPECT_EQ(Run("CLPRINTF2VK_CACHE=src/k.cl"), "1 compiled\n");
}

TEST_F(SourceCache, KeepsEachKernelOfALargeSourceApart) {
  std::string source = "kernel void large(global uint* p) { uint n = *p;\n";
  for (int i = 0; i < 1000; ++i) source += "n = (n ^ n >> 3) * 77;\n";
  source += R"(*p = n; }
      kernel void inner() { printf("inner"); }
      kernel void outer() { printf("outer "); inner(); }
      kernel void other() { printf("other"); })";
  sandbox.Write("src/k.cl", source);
  EXPECT_EQ(Run("", "--entry outer"), "outer inner compiled\n");
  EXPECT_EQ(Run("", "--entry other"), "other compiled\n");
  EXPECT_EQ(Run("", "--entry outer"), "outer inner kept\n");
  EXPECT_THAT(Errors(2, "vk-run src/k.cl --entry absent --global 1"), testing::HasSubstr("other"));
}

TEST_F(SourceCache, ALargeLibraryKeepsWhatIsCalled) {
  std::string library = "uint Unused(uint n) {\n";
  for (int i = 0; i < 1000; ++i) library += "n = (n ^ n >> 3) * 77;\n";
  library += R"(return n; }
      uint Inner(uint n) { return n + 1; }
      uint Outer(uint n) { return 2 * Inner(n); }
      uint Linked(uint n) { return 3 * n; }
      kernel void k(uint n) { printf("%u\n", Outer(n)); })";
  sandbox.Write("library.cl", library);
  sandbox.Write("user.cl", R"(uint Linked(uint); kernel void u() { printf("%u\n", Linked(2)); })");
  EXPECT_EQ(Output("vk-run library.cl --global 1 --arg 4"), "10\n");
  EXPECT_EQ(Output("vk-run library.cl user.cl --entry u --global 1"), "6\n");

  const TextInMemory source(library);
  const auto has_unused = [&](bool for_linking) {
    const LoadedModule module =
        CompileOpenCl(source.path(), {.for_linking = for_linking, .for_checks = true});
    return module.Bytes().find("Unused") != std::string::npos;
  };
  EXPECT_FALSE(has_unused(false));
  EXPECT_TRUE(has_unused(true));
}

TEST_F(SourceCache, ServesAllKernelsOfASmallSource) {
  sandbox.Write("src/k.cl", R"(kernel void a() { printf("a"); } kernel void b() { printf("b"); })");
  EXPECT_EQ(Run("", "--entry a"), "a compiled\n");
  EXPECT_EQ(Run("", "--entry b"), "b kept\n");
}

TEST_F(SourceCache, ReadsASourceWithStructsOnce) {
  sandbox.Write("src/k.cl", R"(typedef struct { char c; uint n; } Pair;
      kernel void k(Pair p) { printf("%u", p.n); })");
  EXPECT_EQ(Run("", "--arg '{1,4000000000}'"), "4000000000 compiled\n");
  // The front end and the optimizer.
  EXPECT_EQ(Output("wc -l <calls"), "2\n");
}

TEST_F(SourceCache, AnErrorBringsNoWordOfClangsOutputFile) {
  sandbox.Write("bad.cl", "kernel void k() { absent = 1; }\n");
  EXPECT_THAT(Errors(1, "vk-run bad.cl --global 1"), testing::EndsWith("1 error generated.\n"));
}

TEST_F(SourceCache, RepeatsTheWarnings) {
  sandbox.Write("w.cl", "#warning mind this\nkernel void k() {}\n");
  const std::string script = "sleep 0.02; CLPRINTF2VK_CACHE=cache clprintf2vk w.cl -o w.spv";
  const std::string first = Errors(0, script);
  EXPECT_THAT(first, testing::HasSubstr("mind this"));
  EXPECT_EQ(Errors(0, script), first);
}

}  // namespace
}  // namespace clprintf2vk
