#include "record/linux/session/itt_hints.h"

#include "base/text/strings.h"
#include "binary/binary.h"

/** The variable that ITT's static part reads, and so a string in any binary that links it. */
#define SIGNATURE "INTEL_LIBITTNOTIFY64"
#define SHADOW_HINT                                                                            \
	"Does a local variable shadow the global domain, which then stays NULL? Compile with " \
	"-Wshadow to find it."

static bool segment_has_signature(int fd, const struct hw_binary_segment *segment)
{
	enum { STEP = 1 << 18, MOST_SEARCHED = 256 << 20 };
	HW_AUTO_FREE char *bytes = hw_calloc(STEP + sizeof(SIGNATURE), 1);
	for (uint64_t done = 0; done < HW_MIN(segment->file_size, MOST_SEARCHED); done += STEP) {
		int64_t size = hw_file_read_at(
			fd, bytes, HW_MIN(STEP + sizeof(SIGNATURE), segment->file_size - done),
			segment->file_offset + done);
		if (size <= 0)
			return false;
		if (memmem(bytes, (size_t)size, SIGNATURE, sizeof(SIGNATURE)))
			return true;
	}
	return false;
}

static bool links_itt(int fd)
{
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = NULL;
	hw_error_destroy(hw_binary_create(fd, "", &binary));
	if (!binary)
		return false;
	// Constants share the first segment with code only where there is no other for them.
	hw_vec_each(segment, &binary->segments)
		if (!segment->is_writable && (!segment->is_code || !segment->file_offset) &&
		    segment_has_signature(fd, segment))
			return true;
	return false;
}

void hw_add_itt_hints(const struct hw_row_builder *builder)
{
	// A packaged library that holds ITT, as TBB does, may well have had nothing to say.
	static const char *const packaged[] = {"/usr/lib", "/usr/bin/", "/lib", "/bin/", NULL};
	struct hw_result *result = builder->result;
	for (uint32_t id = 0; id < result->modules.count; id++) {
		const char *path = hw_result_text(result, result->modules.at[id].path);
		bool crashed = id == builder->null_fault_module;
		bool is_silent = !builder->itt_connected && !hw_starts_with_any(path, packaged);
		if (result->modules.at[id].kind != HW_MODULE_FILE || !(crashed || is_silent) ||
		    hw_equal(hw_base_name(path), "hotwait") ||
		    !links_itt(builder->modules.open.at[id].fd))
			continue;
		if (crashed)
			hw_result_warn(result, "%s uses ITT and faulted at address 0. " SHADOW_HINT,
				       hw_base_name(path));
		else
			hw_result_warn(result,
				       "%s is linked with ITT, but made no call that reached "
				       "hotwait. If it should have: " SHADOW_HINT,
				       hw_base_name(path));
	}
}
