#include "symbols/variables/member_path.h"

#include "base/text/strings.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	MAX_DEPTH = 128,
	MAX_STEPS = 1024, ///< For one path. A damaged type may hold itself.
};

/** What a path ends at. Of the members of a union, the one that gets furthest is chosen. */
enum ending { AT_OFFSET, AT_SCALAR, AT_LOCK };

struct descent {
	hw_buffer *out;
	struct hw_type_opener opener;
	unsigned depth, steps;
};

static enum ending end_with_offset(struct descent *d, uint64_t offset)
{
	if (offset)
		hw_buffer_printf(d->out, "+0x%" PRIx64, offset);
	return AT_OFFSET;
}

/** Writes the indexes of the nth element. False if the array has no such element. */
static bool add_indexes(hw_buffer *out, const struct hw_type *array, uint64_t nth)
{
	size_t count = array->dimensions.count;
	HW_AUTO_FREE uint64_t *indexes = hw_new_array(uint64_t, count);
	for (size_t step = 0; step < count; step++) {
		size_t i = array->is_fortran ? step : count - 1 - step;
		uint64_t length = array->dimensions.at[i].count;
		if (!length && step + 1 < count)
			return false;
		indexes[i] = length ? nth % length : nth;
		nth = length ? nth / length : 0;
	}
	for (size_t i = 0; i < count && !nth; i++) {
		int64_t index =
			(int64_t)(indexes[i] + (uint64_t)array->dimensions.at[i].first_index);
		if (array->is_fortran)
			hw_buffer_printf(out, "%s%" PRId64 "%s", i ? "," : "(", index,
					 i + 1 < count ? "" : ")");
		else
			hw_buffer_printf(out, "[%" PRId64 "]", index);
	}
	return !nth;
}

static bool holds(const struct hw_type *type, const struct hw_member *member, uint64_t offset)
{
	if (offset < member->offset)
		return false;
	if (member->type->has_size)
		return offset - member->offset < member->type->size;
	hw_vec_each(other, &type->members)
		if (other->offset > member->offset && other->offset <= offset)
			return false;
	return true;
}

static void add_member_name(hw_buffer *out, const struct hw_type *type, const char *name)
{
	if (!name || type->known.role == HW_TYPE_WRAPPER)
		return;
	// Rust's tuples have the fields `__0`, `__1`...
	if (hw_starts_with(name, "__") && isdigit((unsigned char)name[2]))
		name += 2;
	hw_buffer_add_text(out, type->is_fortran ? "%" : ".");
	hw_buffer_add_text(out, name);
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it.
static enum ending descend(struct descent *d, struct hw_type *type, uint64_t offset);

static enum ending enter_array(struct descent *d, const struct hw_type *array, uint64_t offset)
{
	struct hw_type *element = array->element;
	bool is_raw_storage = element->kind == HW_TYPE_SCALAR && element->size == 1;
	if (is_raw_storage || !element->has_size || !element->size ||
	    !add_indexes(d->out, array, offset / element->size))
		return end_with_offset(d, offset);
	return descend(d, element, offset % element->size);
}

static enum ending enter_class(struct descent *d, const struct hw_type *type, uint64_t offset)
{
	hw_buffer *out = d->out;
	if (type->known.tuple_index >= 0)
		hw_buffer_printf(out, ".%d", type->known.tuple_index);
	size_t start = out->count;
	enum ending best = AT_OFFSET;
	bool has_best = false;
	for (size_t i = 0; i < type->members.count && best != AT_LOCK; i++) {
		const struct hw_member *member = &type->members.at[i];
		if (!holds(type, member, offset))
			continue;
		// Each attempt is written after the best so far, and then replaces it or is
		// dropped.
		size_t attempt = out->count;
		add_member_name(out, type, member->name);
		enum ending ending = descend(d, member->type, offset - member->offset);
		if (has_best && ending <= best) {
			out->count = attempt;
			continue;
		}
		if (attempt > start)
			memmove(out->at + start, out->at + attempt, out->count - attempt);
		out->count -= attempt - start;
		best = ending;
		has_best = true;
	}
	return has_best ? best : end_with_offset(d, offset);
}

static enum ending descend(struct descent *d, struct hw_type *type, uint64_t offset)
{
	if (type->known.role != HW_TYPE_LOCK)
		d->opener.open(d->opener.reader, type);
	if (type->known.role == HW_TYPE_LOCK)
		return AT_LOCK;
	if (type->kind == HW_TYPE_SCALAR && offset < type->size)
		return AT_SCALAR;
	if (++d->steps > MAX_STEPS || d->depth == MAX_DEPTH)
		return end_with_offset(d, offset);
	d->depth++;
	enum ending ending = type->kind == HW_TYPE_ARRAY   ? enter_array(d, type, offset)
			     : type->kind == HW_TYPE_CLASS ? enter_class(d, type, offset)
							   : end_with_offset(d, offset);
	d->depth--;
	return ending;
}
// NOLINTEND(misc-no-recursion)

void hw_add_member_path(hw_buffer *out, struct hw_type_opener opener, struct hw_type *type,
			uint64_t offset)
{
	descend(&(struct descent){.out = out, .opener = opener}, type, offset);
}
