#pragma once

#include "clprintf2vk/target.h"
#include "translator/spirv/editor.h"

// lavapipe compiles a subgroup as an LLVM coroutine, and a private array that no barrier cuts
// across lies on its stack. Two things then take time that grows with a square.
//
// Quirk::kPairedUses. LLVM 15 proves that no barrier lies between two uses of the array by trying
// every pair (buildCoroutineFrame), and each lane of each access is a use. 300 updates take 1.6 s.
//
// Quirk::kZeroedArrays. The driver zeroes the array with a store for each element, which LLVM's
// scheduler orders against the other uses of the stack. 64 KiB take 3 s on 22.3 and on 26.2.
// Both crash on more than 65,535 elements, so PlaceMemory gives such an array wider ones.

namespace clprintf2vk {

/// Ends the kernel with a barrier, and after that stores to each private array that is large or has
/// many accesses. The first pair that LLVM tries then succeeds, and the array moves to the
/// coroutine's frame. A group's frames all exist at once, so a group that would need too much
/// memory goes without.
///
/// Needs: one entry point, and the writer's arrays, which only access chains name. Nothing may be
///        added later, or finished work-items would wait for the others before they get to it.
void MoveArraysOffStack(spirv::Editor& module, const Target& target);

}  // namespace clprintf2vk
