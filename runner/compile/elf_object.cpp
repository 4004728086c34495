#include "runner/compile/elf_object.h"

#include <elf.h>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace clprintf2vk {
namespace {

template <typename T>
T ReadAt(std::string_view bytes, size_t offset) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

size_t SectionCount(std::string_view object) { return ReadAt<Elf64_Ehdr>(object, 0).e_shnum; }

Elf64_Shdr Section(std::string_view object, size_t index) {
  return ReadAt<Elf64_Shdr>(object,
                            ReadAt<Elf64_Ehdr>(object, 0).e_shoff + index * sizeof(Elf64_Shdr));
}

std::optional<Elf64_Sym> FindDefinition(std::string_view object, std::string_view symbol) {
  for (size_t index = 0; index < SectionCount(object); ++index) {
    const Elf64_Shdr table = Section(object, index);
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::string_view names = object.substr(Section(object, table.sh_link).sh_offset);
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto entry = ReadAt<Elf64_Sym>(object, table.sh_offset + at);
      const std::string_view name = names.substr(entry.st_name);
      if (entry.st_shndx != SHN_UNDEF && name.substr(0, name.find('\0')) == symbol) return entry;
    }
  }
  return std::nullopt;
}

/// The offset of the relocation that puts a function in a table of constructors.
std::optional<size_t> FindConstructor(std::string_view object, std::string_view name) {
  const std::optional<Elf64_Sym> function = FindDefinition(object, name);
  if (!function) return std::nullopt;
  for (size_t index = 0; index < SectionCount(object); ++index) {
    const Elf64_Shdr table = Section(object, index);
    if (table.sh_type != SHT_RELA || Section(object, table.sh_info).sh_type != SHT_INIT_ARRAY)
      continue;
    const size_t symbols = Section(object, table.sh_link).sh_offset;
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Rela)) {
      const auto entry = ReadAt<Elf64_Rela>(object, table.sh_offset + at);
      const auto base =
          ReadAt<Elf64_Sym>(object, symbols + ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
      if (base.st_shndx == function->st_shndx &&
          base.st_value + entry.r_addend == function->st_value)
        return table.sh_offset + at;
    }
  }
  return std::nullopt;
}

}  // namespace

bool DefinesSymbol(std::string_view object, std::string_view symbol) {
  return FindDefinition(object, symbol).has_value();
}

void SwapConstructors(std::string& object, std::string_view one, std::string_view other) {
  const std::optional<size_t> first = FindConstructor(object, one);
  const std::optional<size_t> second = FindConstructor(object, other);
  if (!first || !second) return;
  // Each relocation keeps its place, and takes the other's symbol and addend.
  constexpr size_t kTarget = offsetof(Elf64_Rela, r_info);
  std::swap_ranges(&object[*first + kTarget], &object[*first + sizeof(Elf64_Rela)],
                   &object[*second + kTarget]);
}

}  // namespace clprintf2vk
