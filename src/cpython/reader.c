#include "cpython/reader.h"

static const uint8_t *page_at(struct hw_python_reader *reader, uint64_t address)
{
	for (size_t i = 0; i < reader->page_count && i < HW_READER_PAGES; i++)
		if (reader->page_addresses[i] == address)
			return reader->pages[i];
	size_t slot = reader->page_count % HW_READER_PAGES;
	reader->page_addresses[slot] = 0;
	if (reader->gather(reader, &(struct hw_remote_range){address, HW_READER_PAGE}, 1,
			   reader->pages[slot]) != HW_READER_PAGE)
		return NULL;
	reader->page_addresses[slot] = address;
	reader->page_count++;
	return reader->pages[slot];
}

bool hw_python_read(struct hw_python_reader *reader, uint64_t address, void *to, size_t size)
{
	for (size_t done = 0, part; done < size; done += part, address += part) {
		size_t offset = address % HW_READER_PAGE;
		const uint8_t *page = address > offset ? page_at(reader, address - offset) : NULL;
		if (!page)
			return false;
		part = size - done < HW_READER_PAGE - offset ? size - done
							     : HW_READER_PAGE - offset;
		__builtin_memcpy((uint8_t *)to + done, page + offset, part);
	}
	return true;
}

uint64_t hw_python_word(struct hw_python_reader *reader, uint64_t address)
{
	uint64_t word;
	return hw_python_read(reader, address, &word, sizeof(word)) ? word : 0;
}
