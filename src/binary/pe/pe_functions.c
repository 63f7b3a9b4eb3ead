#include "binary/pe/pe_functions.h"

#include "binary/pe/pe_file.h"

enum { ENTRY_SIZE = 12, INFO_HEADER_SIZE = 4, CODE_SIZE = 2 };
enum { HAS_HANDLERS = 3, IS_CHAINED = 4 };

/** Zeroed if it cannot be read. */
static struct hw_pe_function entry_at(const struct hw_binary *binary, uint64_t rva)
{
	struct hw_cursor c = hw_pe_bytes(binary, rva, ENTRY_SIZE);
	struct hw_pe_function function = {.start = hw_cursor_u32(&c)};
	function.end = hw_cursor_u32(&c);
	function.info = hw_cursor_u32(&c);
	return function;
}

static uint64_t entry_count(const struct hw_binary *binary)
{
	uint64_t size = hw_pe_of(binary)->directories[HW_PE_EXCEPTIONS].size;
	return binary->is_native ? HW_MIN(size, binary->status.size) / ENTRY_SIZE : 0;
}

static struct hw_pe_function nth_entry(const struct hw_binary *binary, uint64_t index)
{
	return entry_at(binary,
			hw_pe_of(binary)->directories[HW_PE_EXCEPTIONS].rva + index * ENTRY_SIZE);
}

bool hw_pe_find_function(const struct hw_binary *binary, uint64_t rva, struct hw_pe_function *ret)
{
	*ret = (struct hw_pe_function){.end = UINT32_MAX};
	for (uint64_t low = 0, high = entry_count(binary); low < high;) {
		uint64_t middle = low + (high - low) / 2;
		struct hw_pe_function entry = nth_entry(binary, middle);
		if (rva < entry.start) {
			high = middle;
			ret->end = entry.start;
		} else if (rva >= entry.end) {
			low = middle + 1;
			ret->start = entry.end;
		} else {
			*ret = entry;
			return true;
		}
	}
	return false;
}

bool hw_pe_read_unwind_info(const struct hw_binary *binary, const struct hw_pe_function *function,
			    struct hw_pe_unwind_info *ret)
{
	// winnt.h's RUNTIME_FUNCTION_INDIRECT: it points to the entry whose frame it shares.
	if (function->info & 1) {
		*ret = (struct hw_pe_unwind_info){.is_chained = true,
						  .parent = entry_at(binary, function->info - 1),
						  .codes = hw_cursor_over("", 0)};
		return ret->parent.end;
	}
	struct hw_cursor c = hw_pe_bytes(binary, function->info, INFO_HEADER_SIZE);
	uint8_t first = hw_cursor_u8(&c), prologue_size = hw_cursor_u8(&c);
	uint64_t count = hw_cursor_u8(&c), codes = (uint64_t)function->info + INFO_HEADER_SIZE;
	uint8_t frame = hw_cursor_u8(&c);
	*ret = (struct hw_pe_unwind_info){
		.version = first & 7,
		.prologue_size = prologue_size,
		.frame_reg = frame & 15,
		.frame_offset = frame & 0xf0,
		.has_handler = first >> 3 & HAS_HANDLERS,
		.is_chained = first >> 3 & IS_CHAINED,
		.codes = count ? hw_pe_bytes(binary, codes, count * CODE_SIZE)
			       : hw_cursor_over("", 0),
	};
	if (ret->is_chained)
		ret->parent = entry_at(binary, codes + (count + count % 2) * CODE_SIZE);
	return (ret->version == 1 || ret->version == 2) && !ret->codes.overrun &&
	       (!ret->is_chained || ret->parent.end);
}

uint32_t hw_pe_function_entry(const struct hw_binary *binary, struct hw_pe_function part)
{
	struct hw_pe_unwind_info info;
	for (int i = 0; i < HW_PE_LONGEST_CHAIN && hw_pe_read_unwind_info(binary, &part, &info);
	     i++) {
		if (!info.is_chained)
			return part.start;
		part = info.parent;
	}
	return 0;
}

bool hw_pe_read_extents(const struct hw_binary *binary, bool with_debug_data,
			hw_address_ranges *ret)
{
	uint64_t base = hw_pe_of(binary)->image_base;
	uint32_t last_entry = 0;
	for (uint64_t i = 0; i < entry_count(binary); i++) {
		struct hw_pe_function part = nth_entry(binary, i);
		const struct hw_address_range *section =
			hw_ranges_find(&binary->code, base + part.start);
		if (!section || part.start >= part.end || base + part.end > section->end)
			continue;
		uint32_t entry = hw_pe_function_entry(binary, part);
		entry = entry ? entry : part.start;
		if (ret->count && entry == last_entry && hw_vec_last(ret)->end == base + part.start)
			hw_vec_last(ret)->end = base + part.end;
		else
			hw_ranges_add(ret, base + part.start, base + part.end, part.start - entry);
		last_entry = entry;
	}
	hw_ranges_sort(ret);
	return ret->count;
}
