/** @file What the runtime knows of Windows on x86-64 in particular. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <windows.h>

#define HW_OWN_MACHINE IMAGE_FILE_MACHINE_AMD64

/** The loader's own threads have none, nor has any thread in its first and last moments. */
static inline bool hw_has_thread_storage(void)
{
	// NOLINTNEXTLINE(bugprone-reserved-identifier): the loader sets it.
	extern __attribute__((visibility("hidden"))) ULONG _tls_index;
	void **modules;
	__asm__ volatile("movq %%gs:0x58, %0" : "=r"(modules) : : "memory");
	return modules && modules[_tls_index];
}

enum { HW_JUMP_SIZE = 16 };

static inline void hw_write_jump(uint8_t *code, const void *target)
{
	static const uint8_t load_rax[] = {0x48, 0xb8}, jump_to_rax[] = {0xff, 0xe0};
	memcpy(code, load_rax, sizeof(load_rax));
	memcpy(code + sizeof(load_rax), &target, sizeof(target));
	memcpy(code + sizeof(load_rax) + sizeof(target), jump_to_rax, sizeof(jump_to_rax));
}

/** Exports a function under a name that the system's headers have taken. */
#define HW_EXPORT_AS(name, function) \
	__asm__(".section .drectve,\"yn\"\n.ascii \" -export:" #name "=" #function "\"\n.text");
