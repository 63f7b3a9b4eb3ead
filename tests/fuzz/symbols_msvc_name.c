/** @file A name of MSVC's, both as a symbol to demangle and as a PDB spells it. */
#include "fuzz.h"

#include "base/text/strings.h"
#include "symbols/common/demangle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	HW_AUTO_FREE char *symbol = hw_format("?%.*s", (int)size, size ? (const char *)data : "");
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	if (hw_demangle(symbol, &names) == HW_MANGLED_NOT)
		assert(hw_starts_with(symbol, hw_buffer_text(&names.name)));
	hw_names_from_msvc(symbol + 1, "", &names);
	return 0;
}

static void add_seeds(void)
{
	static const char *const names[] = {
		"step@?$Grid@H@ns@@QEBAHNPEBD@Z",
		"?$?0H@Box@?A0x1a2b@@QEAA@$$QEAHAEAY124$$CBHP6AHH@Z0ZZ",
		"?R<lambda_1>@?0??run@@YAXH@Z@QEBA?A?<auto>@@N@Z",
		"?$f@$0?4$1?x@@3HA$$A6AXXZ$MH0BA@$F0A@$$V@@YAXP8C@@EGBAXXZPEQ1@H@Z",
		"?BC@@$4PPPPPPPM@A@EAAPEADXZ",
		"?_7D@@6BB@@@",
		"?__E?x@C@@2HA@@YAXXZ",
		"``main'::`2'::<lambda_1>::operator()'::__l2::f<enum E,int *>",
	};
	for (size_t i = 0; i < HW_COUNT(names); i++) {
		HW_AUTO_FREE hw_buffer seed = {0};
		hw_buffer_add_text(&seed, names[i]);
		add_seed(&seed);
	}
}
