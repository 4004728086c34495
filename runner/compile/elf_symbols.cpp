#include "runner/compile/elf_symbols.h"

#include <elf.h>

namespace clprintf2vk {
namespace {

template <typename T>
T ReadAt(std::string_view bytes, size_t offset) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

}  // namespace

bool DefinesSymbol(std::string_view object, std::string_view symbol) {
  const auto header = ReadAt<Elf64_Ehdr>(object, 0);
  const auto section = [&](size_t index) {
    return ReadAt<Elf64_Shdr>(object, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::string_view names = object.substr(section(table.sh_link).sh_offset);
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto entry = ReadAt<Elf64_Sym>(object, table.sh_offset + at);
      const std::string_view name = names.substr(entry.st_name);
      if (entry.st_shndx != SHN_UNDEF && name.substr(0, name.find('\0')) == symbol) return true;
    }
  }
  return false;
}

}  // namespace clprintf2vk
