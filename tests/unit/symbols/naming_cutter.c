#include "base/buffer.h"
#include "base/text/strings.h"
#include "naming/cutter.h"
#include "unit.h"

struct example {
	const char *what, *file, *name;
	uint32_t line, code_lines[4];
	const char *text, *kept; ///< Each kept line has its number before it, and a bar after.
	bool is_stale, is_variable, is_from_windows;
};

static char *cut(const struct example *example)
{
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	uint32_t file = hw_result_add_text(&result, example->file),
		 name = hw_result_add_text(&result, example->name);
	if (example->is_from_windows)
		hw_result_set_text(&result, HW_FACT_SYSTEM, "windows");
	hw_vec_push(&result.modules, (struct hw_module_row){0});
	hw_vec_push(&result.functions,
		    (struct hw_function_row){.name = name, .file = file, .line = example->line});
	if (example->is_variable)
		hw_vec_push(&result.variables,
			    (struct hw_variable_row){0, name, file, example->line});
	else
		hw_vec_push(&result.frames,
			    (struct hw_frame_row){0, 0, file, example->code_lines[0]});
	for (size_t i = 0; i < HW_COUNT(example->code_lines); i++)
		hw_vec_push(&result.places,
			    (struct hw_place_row){HW_NONE, 0, file, example->code_lines[i]});
	hw_cleanup(hw_cutter_deinit) struct hw_cutter cutter;
	hw_cutter_init(&cutter, &result);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_excerpts excerpts = {0};
	hw_cut_source(&cutter, &(struct hw_source_row){.file = file},
		      (struct hw_bytes){example->text, strlen(example->text)}, example->is_stale,
		      &arena, &excerpts, NULL);
	HW_AUTO_FREE hw_buffer kept = {0};
	hw_vec_each(excerpt, &excerpts)
		hw_buffer_printf(&kept, "%u%s|", excerpt->line, excerpt->text.at);
	return hw_strdup(hw_buffer_text(&kept));
}

static const struct example examples[] = {
	{"a function and no neighbour",
	 "a.c",
	 "f",
	 2,
	 {4},
	 "KEY;\nint f()\n{\n g();\n\n // a\n} // b\nKEY;\n",
	 .kept = "2int f()|3{|4 g();|5|6 // a|7} // b|"},
	{"a PDB's first statement",
	 "a.c",
	 "f",
	 5,
	 {5, 6},
	 "KEY;\nint f()\n{\n int i;\n for (;;) {\n g();\n }\n h();\n}\nKEY;\n",
	 .kept = "2int f()|3{|4 int i;|5 for (;;) {|6 g();|7 }|8 h();|9}|",
	 .is_from_windows = true},
	{"a PDB's opening brace, after a namesake",
	 "a.cpp",
	 "A::f",
	 3,
	 {4},
	 "int B::f() { KEY; }\nint A::f()\n{\n g();\n}\n",
	 .kept = "2int A::f()|3{|4 g();|5}|",
	 .is_from_windows = true},
	{"CR LF and CR",
	 "a.c",
	 "f",
	 2,
	 {3},
	 "KEY;\r\nf() {\r g();\r\n}\rKEY;",
	 .kept = "2f() {|3 g();|4}|"},
	{"a one-line file",
	 "a.c",
	 "f",
	 1,
	 {1},
	 "int k = KEY; int f(); g() { KEY; } int f() { a; } h() { KEY; }",
	 .kept = "1/* ... */ int f() { a; } /* ... */|"},
	{"a lambda in a one-line file",
	 "a.cpp",
	 "operator()",
	 1,
	 {1},
	 "int k = KEY; auto f = [] { a; };",
	 .kept = ""},
	{"braces in comments and literals",
	 "a.cpp",
	 "ns::T<a, b>::f",
	 1,
	 {2},
	 "f() {\n g(\"{\", '{', R\"x(\n{)\"\n)x\"); /* {\n */ }\n KEY; }",
	 .kept = "1f() {|2 g(\"{\", '{', R\"x(|3{)\"|4)x\"); /* {|5 */ }|"},
	{"a brace in each branch",
	 "a.c",
	 "f",
	 1,
	 {3},
	 "f() {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n } }\n KEY; }",
	 .kept = "1f() {|2#if A|3 if (a) {|4#else|5 if (b) {|6#endif|7 } }|"},
	{"a brace that a macro closes",
	 "a.cpp",
	 "f",
	 2,
	 {3},
	 "namespace {\nf() {\n if (a) {\n END\n}\nKEY;\n}",
	 .kept = "2f() {|3 if (a) {|4 END|5}|"},
	{"a body that a macro closes",
	 "a.c",
	 "f",
	 1,
	 {2},
	 "f() {\n g();\nEND\nKEY;\n",
	 .kept = "1f() {|2 g();|"},
	{"a function that a macro makes",
	 "a.c",
	 "f",
	 1,
	 {1},
	 "MAKE(x)\ng() {\n KEY;\n}",
	 .kept = "1MAKE(x)|"},
	{"one that a macro makes by its name",
	 "a.c",
	 "f",
	 1,
	 {1},
	 "MAKE(f)\ng() {\n KEY;\n}",
	 .kept = "1MAKE(f)|"},
	{"one that a macro begins",
	 "a.c",
	 "test_a",
	 1,
	 {2},
	 "TEST(a) {\n g();\n // b\n}\nKEY;",
	 .kept = "1TEST(a) {|2 g();|3 // b|4}|"},
	{"code far below its end",
	 "a.c",
	 "f",
	 1,
	 {2, 6},
	 "f() {\n g();\n}\nKEY;\nh() {\n i();\n KEY;\n}",
	 .kept = "1f() {|2 g();|3}|6 i();|"},
	{"an implicit constructor",
	 "a.cpp",
	 "T::T",
	 1,
	 {1, 2},
	 "struct T {\n int a = 1;\n g() { KEY; }\n};",
	 .kept = "1struct T {|2 int a = 1;|"},
	{"braces before the body",
	 "a.cpp",
	 "T::T",
	 1,
	 {4},
	 "T(U u = {})\n : a{1}\n{\n g();\n}\nKEY;",
	 .kept = "1T(U u = {})|2 : a{1}|3{|4 g();|5}|"},
	{"one lambda of a table",
	 "a.cpp",
	 "operator()",
	 1,
	 {2},
	 "[] {\n g();\n},\n[] {\n KEY;\n}",
	 .kept = "1[] {|2 g();|3},|"},
	{"old-style parameters",
	 "a.c",
	 "f",
	 1,
	 {4},
	 "f(a)\nint a;\n{\n g();\nout:\n ;\n}\nKEY;",
	 .kept = "1f(a)|2int a;|3{|4 g();|5out:|6 ;|7}|"},
	{"the initializer of globals",
	 "a.cpp",
	 "_GLOBAL__sub_I_a",
	 3,
	 {1, 2, 3},
	 "T a(1);\nT b(KEY);\nT c(KEY);",
	 .kept = ""},
	{"a lambda beside a global's data",
	 "a.cpp",
	 "operator()",
	 1,
	 {2},
	 "J j = {\"KEY\", [] {\n g();\n}};",
	 .kept = "1/* ... */[] {|2 g();|"},
	{"members between those that a constructor sets",
	 "a.cpp",
	 "T::T",
	 1,
	 {2, 4},
	 "struct T {\n int a = f();\n static K k = KEY;\n int b = f();\n};",
	 .kept = "1struct T {|2 int a = f();|4 int b = f();|"},
	{"a lock beside bytes",
	 "a.c",
	 "s.mu",
	 1,
	 {0},
	 "S s = {INIT, {KEY}};",
	 .kept = "1S s  /* ... */|",
	 .is_variable = true},
	{"no extent, and a long gap",
	 "a.rb",
	 "f",
	 1,
	 {2, 4, 11},
	 "def f():\n a\n # b\n c\n\n\nKEY\n\n\n\n d",
	 .kept = "1def f():|2 a|3 # b|4 c|11 d|"},
	{"a call over two lines",
	 "a.c",
	 "f",
	 0,
	 {1},
	 "lock(a,\n b);\nKEY;",
	 .kept = "1lock(a,|2 b);|"},
	{"tabs within spaces",
	 "a.cpp",
	 "f",
	 1,
	 {2},
	 "  f() {\n\tg();\n\treturn;\n  }",
	 .kept = "1  f() {|2\tg();|3\treturn;|4  }|"},
	{"no first line",
	 "a.go",
	 "m.(*T).f",
	 0,
	 {4},
	 "KEY\nfunc (t *T) f() {\n // a\n g()\n}\nKEY",
	 .kept = "2func (t *T) f() {|3 // a|4 g()|5}|"},
	{"a long comment in assembly",
	 "a.S",
	 "f",
	 0,
	 {1, 9},
	 "nop\n/*\n\n\n\n\n\n*/\nret\nKEY",
	 .kept = "1nop|2/*|3|4|5|6|7|8*/|9ret|"},
	{"a closure in Go",
	 "a.go",
	 "m.f.func1",
	 0,
	 {1},
	 "run(func() {\n g()\n})\nKEY",
	 .kept = "1run(func() {|2 g()|3})|"},
	{"a loop in Go",
	 "a.go",
	 "f",
	 0,
	 {1},
	 "for i := 0; i < n; i++ {",
	 .kept = "1for i := 0; i < n; i++ {|"},
	{"Rust",
	 "a.rs",
	 "m::f",
	 1,
	 {2},
	 "fn f<'a>(a: [u8; 2]) {\n g(r#\"{\"\"#); }\n KEY; }",
	 .kept = "1fn f<'a>(a: [u8; 2]) {|2 g(r#\"{\"\"#); }|"},
	{"Fortran",
	 "a.f90",
	 "m::f",
	 1,
	 {3},
	 "subroutine F\n do\n  a = 1\n end do\nend subroutine\nKEY",
	 .kept = "1subroutine F|2 do|3  a = 1|4 end do|5end subroutine|"},
	{"an edited file", "a.c", "f", 1, {2}, "g() {\n KEY;\n}", .kept = "", .is_stale = true},
	{"a touched file",
	 "a.c",
	 "f",
	 1,
	 {2},
	 "f() {\n g();\n}",
	 .kept = "1f() {|2 g();|3}|",
	 .is_stale = true},
	{"a lock beside a key",
	 "a.c",
	 "ns::mu",
	 2,
	 {0},
	 "KEY;\nT k = KEY; M mu = INIT; T l = KEY;\nKEY;",
	 .kept = "2/* ... */ M mu = INIT /* ... */|",
	 .is_variable = true},
	{"a lock in a structure",
	 "a.c",
	 "s.mu",
	 1,
	 {0},
	 "S s = {INIT, \"KEY\"};",
	 .kept = "1S s  /* ... */|",
	 .is_variable = true},
};

static void only_what_ran_is_kept(void **state)
{
	bool all_pass = true;
	for (size_t i = 0; i < HW_COUNT(examples); i++) {
		HW_AUTO_FREE char *kept = cut(&examples[i]);
		if (hw_equal(kept, examples[i].kept))
			continue;
		print_error("%s: %s\n", examples[i].what, kept);
		all_pass = false;
	}
	assert_true(all_pass);
}

static void no_text_brings_in_a_later_global(void **state)
{
	static const char *const parts[] = {"f",  "(",	    ")",       "{",    "}",   ";",    " ",
					    "\n", "\"",	    "'",       "/*",   "*/",  "R\"(", "`",
					    ",",  "\n#if ", "\n#else", "\\\n", "end", "\r"};
	static const char *const files[] = {"a.c", "a.rs", "a.js", "a.f90"};
	for (uint64_t round = 0, seed = 1; round < 4000; round++) {
		HW_AUTO_FREE hw_buffer text = {0};
		hw_buffer_add_text(&text, round % 2 ? "f() {" : "");
		for (uint64_t left = random_below(&seed, 14); left; left--)
			hw_buffer_add_text(&text, parts[random_below(&seed, HW_COUNT(parts))]);
		hw_buffer_add_text(&text, "\n\n\n\n\n\n\n\n\nint k = KEY;\n");
		struct example example = {.file = files[random_below(&seed, HW_COUNT(files))],
					  .name = "f",
					  .line = 1,
					  .code_lines = {1, 2},
					  .text = hw_buffer_text(&text)};
		HW_AUTO_FREE char *kept = cut(&example);
		if (strstr(kept, "KEY"))
			fail_msg("%s: %s", example.file, kept);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_ran_is_kept),
		cmocka_unit_test(no_text_brings_in_a_later_global),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
