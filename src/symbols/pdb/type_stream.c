#include "symbols/pdb/type_stream.h"

struct header {
	uint32_t version, size, first, end, records_size;
	uint16_t hash_stream, other_hash_stream;
	uint32_t key_size, bucket_count, hashes_at, hashes_size, hints_at, hints_size;
};

void hw_type_stream_deinit(struct hw_type_stream *types)
{
	hw_vec_each(chunk, &types->chunks)
		hw_vec_deinit(&chunk->records);
	hw_vec_deinit(&types->chunks);
}

/** The linker notes where a record starts, every 8 KiB or so. Each such hint begins a chunk. */
static void list_chunks(struct hw_type_stream *types)
{
	struct hw_msf *msf = &types->file->msf;
	struct header header;
	struct hw_cursor c = hw_msf_read(msf, types->stream, 0, sizeof(header));
	if (c.overrun)
		return;
	memcpy(&header, c.pos, sizeof(header));
	hw_vec_push(&types->chunks, (struct hw_type_chunk){.first = header.first,
							   .offset = header.size,
							   .size = header.records_size});
	c = hw_msf_read(msf, header.hash_stream, header.hints_at, header.hints_size);
	while (!c.overrun && hw_cursor_left(&c)) {
		struct hw_type_chunk *last = hw_vec_last(&types->chunks);
		struct hw_type_chunk next = {.first = hw_cursor_u32(&c)};
		next.offset = header.size + hw_cursor_u32(&c);
		if (next.first <= last->first || next.offset <= last->offset ||
		    next.offset - last->offset >= last->size)
			continue;
		next.size = last->size - (next.offset - last->offset);
		last->size -= next.size;
		hw_vec_push(&types->chunks, next);
	}
}

static void read_chunk(struct hw_type_stream *types, struct hw_type_chunk *chunk)
{
	struct hw_cursor c =
		hw_msf_read(&types->file->msf, types->stream, chunk->offset, chunk->size);
	for (struct hw_pdb_record record; hw_pdb_next_record(&c, &record);)
		hw_vec_push(&chunk->records, record);
	// A wrong count would give each later record the number of another.
	if (c.overrun || (chunk != hw_vec_last(&types->chunks) &&
			  chunk->records.count != chunk[1].first - chunk->first)) {
		types->file->is_damaged = true;
		chunk->records.count = 0;
	}
	chunk->is_read = true;
}

struct hw_pdb_record hw_type_record(struct hw_type_stream *types, uint32_t index)
{
	if (!types->is_open)
		list_chunks(types);
	types->is_open = true;
	size_t rank = hw_vec_rank(&types->chunks, first, index);
	struct hw_type_chunk *chunk = rank ? &types->chunks.at[rank - 1] : NULL;
	if (chunk && !chunk->is_read)
		read_chunk(types, chunk);
	if (!chunk || index - chunk->first >= chunk->records.count)
		return (struct hw_pdb_record){.fields = hw_msf_nothing()};
	return chunk->records.at[index - chunk->first];
}

bool hw_pdb_read_class(struct hw_pdb_record record, struct hw_pdb_class *ret)
{
	enum { IS_DECLARATION = 0x80, HAS_UNIQUE_NAME = 0x200 };
	bool has_bases = record.kind == HW_LF_CLASS || record.kind == HW_LF_STRUCTURE ||
			 record.kind == HW_LF_INTERFACE;
	if (!has_bases && record.kind != HW_LF_UNION && record.kind != HW_LF_ENUM)
		return false;
	struct hw_cursor *c = &record.fields;
	hw_pdb_u16(c); // The count of members.
	uint16_t properties = hw_pdb_u16(c);
	ret->is_declaration = properties & IS_DECLARATION;
	ret->fields = hw_cursor_u32(c);
	hw_cursor_take(c, has_bases ? 8 : record.kind == HW_LF_ENUM ? 4 : 0);
	ret->size = record.kind == HW_LF_ENUM ? 0 : hw_pdb_number(c);
	ret->name = hw_pdb_name(c);
	ret->unique_name = properties & HAS_UNIQUE_NAME ? hw_pdb_name(c) : ret->name;
	return !c->overrun;
}

struct hw_builtin_type hw_builtin_type(uint32_t index)
{
	enum { NULLPTR = 0x103, POINTER_SIZE = 8 };
	static const struct {
		uint8_t kind, size;
		const char *name;
	} kinds[] = {
		{0x03, 0, "void"},	  {0x08, 4, "HRESULT"},
		{0x10, 1, "signed char"}, {0x20, 1, "unsigned char"},
		{0x68, 1, "signed char"}, {0x69, 1, "unsigned char"},
		{0x11, 2, "short"},	  {0x21, 2, "unsigned short"},
		{0x72, 2, "short"},	  {0x73, 2, "unsigned short"},
		{0x74, 4, "int"},	  {0x75, 4, "unsigned int"},
		{0x12, 4, "long"},	  {0x22, 4, "unsigned long"},
		{0x13, 8, "__int64"},	  {0x23, 8, "unsigned __int64"},
		{0x76, 8, "__int64"},	  {0x77, 8, "unsigned __int64"},
		{0x14, 16, "__int128"},	  {0x24, 16, "unsigned __int128"},
		{0x78, 16, "__int128"},	  {0x79, 16, "unsigned __int128"},
		{0x30, 1, "bool"},	  {0x40, 4, "float"},
		{0x41, 8, "double"},	  {0x43, 16, "long double"},
		{0x70, 1, "char"},	  {0x71, 2, "wchar_t"},
		{0x7a, 2, "char16_t"},	  {0x7b, 4, "char32_t"},
		{0x7c, 1, "char8_t"},
	};
	if (index == NULLPTR)
		return (struct hw_builtin_type){.name = "std::nullptr_t", .size = POINTER_SIZE};
	struct hw_builtin_type type = {.is_pointer = index >> 8 != 0};
	for (size_t i = 0; i < HW_COUNT(kinds); i++) {
		if (kinds[i].kind == (uint8_t)index) {
			type.name = kinds[i].name;
			type.size = kinds[i].size;
		}
	}
	type.size = type.is_pointer ? POINTER_SIZE : type.size;
	return type;
}
