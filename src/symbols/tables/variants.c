#include "symbols/tables/variants.h"

#include "symbols/x86_64/machine_code.h"

enum { LARGEST_RESOLVER = 4096 };

void hw_symtab_add_variants(struct hw_symtab *symtab, struct hw_binary *binary,
			    const hw_address_ranges *unwind_table)
{
	HW_AUTO_VEC(struct hw_symbol) variants = {0};
	hw_vec_each(resolver, &symtab->symbols) {
		if (resolver->type != HW_SYMBOL_RESOLVER || !binary->is_native ||
		    hw_symtab_find_ifunc(symtab, resolver->start) != resolver)
			continue;
		size_t size = HW_MIN(resolver->end - resolver->start, LARGEST_RESOLVER);
		struct hw_code_range code = {resolver->start,
					     hw_binary_loaded_bytes(binary, resolver->start, size),
					     size};
		for (uint64_t taken; code.bytes && (taken = hw_arch_next_address_taken(&code));) {
			const struct hw_address_range *entry = hw_ranges_find(unwind_table, taken);
			if (!entry || entry->start != taken || hw_symtab_find(symtab, taken))
				continue;
			struct hw_symbol variant = *resolver;
			variant.start = entry->start;
			variant.end = entry->end;
			variant.type = HW_SYMBOL_FUNCTION;
			variant.is_variant = true;
			hw_vec_push(&variants, variant);
		}
	}
	hw_vec_each(variant, &variants) {
		hw_ranges_add(&symtab->ranges, variant->start, variant->end,
			      (uint32_t)symtab->symbols.count);
		hw_vec_push(&symtab->symbols, *variant);
	}
	symtab->has_variants = variants.count;
	if (variants.count)
		hw_ranges_sort(&symtab->ranges);
}
