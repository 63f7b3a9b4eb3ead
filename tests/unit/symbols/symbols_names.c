#include "binary/tables/address_ranges.h"
#include "symbols/common/demangle.h"
#include "symbols/common/path.h"
#include "unit.h"

static void symbols_are_demangled(void **state)
{
	static const struct {
		const char *symbol, *name, *full_name; ///< NULL if the same as the name.
	} cases[] = {
		{"main", "main", NULL},
		{"poll@@GLIBC_2.2.5", "poll", NULL},
		{"walk.constprop.0.isra.0.cold", "walk", NULL},
		{"walk.lto_priv.3", "walk", NULL},
		{"walk.llvm.1234", "walk", NULL},
		{"main._omp_fn.0.cold", "main._omp_fn.0", NULL},
		{"main.partition", "main.partition", NULL},
		{"_Zbroken", "_Zbroken", NULL},
		{"_ZNK2ns4GridIiE4stepEd.part.0", "ns::Grid<int>::step",
		 "ns::Grid<int>::step(double) const"},
		{"_Z3maxIiET_S0_S0_", "max<int>", "int max<int>(int, int)"},
		{"_Z4nameB5cxx11i", "name", "name[abi:cxx11](int)"},
		{"_ZN12_GLOBAL__N_16hiddenEl", "hidden", "(anonymous namespace)::hidden(long)"},
		{"_ZN1AclEi", "A::operator()", "A::operator()(int)"},
		{"_ZZ3runiENKUldE0_clEd", "run::{lambda#2}",
		 "run(int)::{lambda(double)#2}::operator()(double) const"},
		{"_ZZ4mainENK3$_0clEi", "main::{lambda#1}", "main::$_0::operator()(int) const"},
		{"_Z4callIFviEEvv", "call<void (int)>", "void call<void (int)>()"},
		{"_ZThn16_NK1C1gEi", "non-virtual thunk to C::g",
		 "non-virtual thunk to C::g(int) const"},
		{"_Z3pari._omp_fn.1", "par._omp_fn.1", "par(int)._omp_fn.1"},
		{"_Z4stepi.resume", "step", "step(int)"},
		{"_Z4stepi.arch_x86_64_v3", "step", "step(int)"},
		{"_Z4stepPZ4stepiE14_Z4stepi.Frame.actor.cold", "step", "step(int)"},
		{"_Z4stepPZ4stepiE14_Z4stepi.Frame.destroy", "step", "step(int)"},
		{"_ZN3net5serveEPNS_21_ZN3net5serveEi.FrameE.actor", "net::serve",
		 "net::serve(int)"},
		{"runtime.destroy", "runtime.destroy", NULL},
		{"_ZN4demo4grid4step17h7fd2a2486f1c995fE.llvm.77", "demo::grid::step",
		 "demo::grid::step::h7fd2a2486f1c995f"},
		{"_ZN19_$LT$a..part..B$GT$3run17h7fd2a2486f1c995fE", "<a::part::B>::run",
		 "<a::part::B>::run::h7fd2a2486f1c995f"},
		{"_RNvCs1_4demo4step", "demo::step", "demo[3]::step"},
		{"__solver_MOD_relax", "solver::relax", NULL},
		{"?step@?$Grid@H@ns@@QEBAHNPEBD@Z", "ns::Grid<int>::step",
		 "ns::Grid<int>::step(double, char const*) const"},
		{"??$max@H@@YAHHH@Z", "max<int>", "max<int>(int, int)"},
		{"?hidden@?A0x1a2b@@YAXJ@Z", "hidden", "(anonymous namespace)::hidden(long)"},
		{"??1Box@@UEAA@XZ", "Box::~Box", "Box::~Box()"},
		{"??$?0H@Box@@QEAA@$$QEAH@Z", "Box::Box<int>", "Box::Box<int>(int&&)"},
		{"??BBox@@QEBAPEADXZ", "Box::operator char*", "Box::operator char*() const"},
		{"??RA@@QEGAAXH@Z", "A::operator()", "A::operator()(int) &"},
		{"??R<lambda_1>@?0??run@@YAXH@Z@QEBA?A?<auto>@@N@Z", "run::{lambda#1}",
		 "run(int)::{lambda#1}::operator()(double) const"},
		{"?f@@YAXAEAY114$$CBHP6AHH@Z1ZZ", "f",
		 "f(int const (&)[2][5], int (*)(int), int (*)(int), ...)"},
		{"?f@@YAXP8C@@EBAXXZPEQ1@H@Z", "f", "f(void (C::*)() const, int C::*)"},
		{"??$f@$0?4$1?x@@3HA$$A6AXH@Z$$V@@YAXXZ", "f<-5, &x, void (int)>",
		 "f<-5, &x, void (int)>()"},
		{"?g@C@@WBA@EBAXH@Z", "non-virtual thunk to C::g",
		 "non-virtual thunk to C::g(int) const"},
		{"??_GC@@UEAAPEAXI@Z", "C::`scalar deleting destructor'",
		 "C::`scalar deleting destructor'(unsigned int)"},
		{"??__Epool@ns@@YAXXZ", "`dynamic initializer for 'ns::pool''",
		 "`dynamic initializer for 'ns::pool''()"},
		{"?lock@?1??get@@YAAEAUM@@XZ@4U2@A", "get::lock", "get()::lock"},
		{"?step@Grid@@QEBAHN", "?step@Grid@@QEBAHN", NULL},
		{"??_C@_01FJMABOPO@x?$AA@", "??_C@_01FJMABOPO@x?$AA@", NULL},
	};
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_demangle(cases[i].symbol, &names);
		assert_string_equal(hw_buffer_text(&names.name), cases[i].name);
		assert_string_equal(hw_buffer_text(&names.full_name),
				    cases[i].full_name ? cases[i].full_name : cases[i].name);
	}
}

static void names_in_a_pdb_are_respelled(void **state)
{
	static const struct {
		const char *spelled, *name;
	} cases[] = {
		{"std::map<char const *,enum Kind,std::less<int const > >::at",
		 "std::map<char const*, Kind, std::less<int const> >::at"},
		{"`anonymous namespace'::f<myenum *>", "f<myenum*>"},
		{"main::__l2::<lambda_0123456789abcdef0123456789abcdef>::operator()",
		 "main::{lambda#01234567}"},
		{"``main'::`2'::<lambda_1>::operator()'::`5'::<lambda_2>::operator()",
		 "main::{lambda#1}::{lambda#2}"},
		{"A::operator,", "A::operator,"},
		{"A::operator *", "A::operator*"},
	};
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_names_from_msvc(cases[i].spelled, "", &names);
		assert_string_equal(hw_buffer_text(&names.name), cases[i].name);
	}
}

static void long_symbols_are_demangled_or_kept(void **state)
{
	static const struct {
		size_t count;
		char repeated;
		enum hw_mangling mangling;
	} cases[] = {
		{3000, 'P', HW_MANGLED_NOT}, // Nested too deeply to print.
		{8000, 'P', HW_MANGLED_NOT},
		{1000000, 'P', HW_MANGLED_NOT},
		{3000, 'x', HW_MANGLED_CXX},
	};
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *filler = hw_calloc(cases[i].count + 1, 1);
		memset(filler, cases[i].repeated, cases[i].count);
		HW_AUTO_FREE char *symbol = cases[i].repeated == 'P'
						    ? hw_format("_Z1f%si", filler)
						    : hw_format("_Z%zu%sv", cases[i].count, filler);
		assert_int_equal(hw_demangle(symbol, &names), cases[i].mangling);
	}
}

static void statics_are_told_from_shared_functions(void **state)
{
	static const struct {
		const char *symbol;
		bool is_local;
	} cases[] = {
		{"_ZL4stepv", true},
		{"_ZN2nsL4stepEv", true},
		{"_ZN12_GLOBAL__N_14stepEv", true},
		{"_ZZL4stepvENKUlvE_clEv", true},
		{"_Z4Leftv", false},
		{"_ZN4GridILi3EE4stepEv.isra.0", false},
		{"_Z99cut", false},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		if (hw_is_file_local(cases[i].symbol) != cases[i].is_local)
			fail_msg("%s", cases[i].symbol);
}

static void paths_are_normalized(void **state)
{
	static const struct {
		const char *dir, *name, *path;
	} cases[] = {
		{"/a/b", "c.c", "/a/b/c.c"},
		{"/a/b", "/c.c", "/c.c"},
		{"/a/b/", ".././/c.c", "/a/c.c"},
		{"/a", "../../c.c", "/c.c"},
		{"./io", "../sys/c.c", "sys/c.c"},
		{"a", "../../../c.c", "../../c.c"},
		{"", "c.c", "c.c"},
		{"/a", "..c/.d", "/a/..c/.d"},
		{"/", "", "/"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *path = hw_path_resolve(cases[i].dir, cases[i].name);
		assert_string_equal(path, cases[i].path);
	}
}

static void spans_agree_with_a_linear_search(void **state)
{
	const uint64_t base = UINT64_C(0x7fffffff0000);
	uint64_t seed = 1;
	HW_AUTO_FREE hw_address_ranges ranges = {0}, unsorted = {0};
	for (uint32_t id = 0; id < 500; id++) {
		uint64_t start = base + 16 * random_below(&seed, 8000);
		uint64_t end = start + random_below(&seed, id % 50 ? 200 : 5000);
		hw_ranges_add(&ranges, start, end, id);
		hw_ranges_add(&unsorted, start, end, id);
	}
	hw_ranges_sort(&ranges);
	for (uint64_t addr = base - 1; addr < base + 140000; addr += 13) {
		const struct hw_address_range *wanted = NULL,
					      *found = hw_ranges_find(&ranges, addr);
		hw_vec_each(range, &unsorted)
			if (range->start <= addr && addr < range->end &&
			    (!wanted || range->start >= wanted->start))
				wanted = range;
		assert_int_equal(found ? found->id : HW_NONE, wanted ? wanted->id : HW_NONE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_are_demangled),
		cmocka_unit_test(names_in_a_pdb_are_respelled),
		cmocka_unit_test(long_symbols_are_demangled_or_kept),
		cmocka_unit_test(statics_are_told_from_shared_functions),
		cmocka_unit_test(paths_are_normalized),
		cmocka_unit_test(spans_agree_with_a_linear_search),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
