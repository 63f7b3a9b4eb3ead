/* Adds a line to arguments.txt: its arguments in UTF-8, each in brackets. Build with -municode. */
#include <stdio.h>
#include <windows.h>

int wmain(int count, wchar_t **words)
{
	FILE *file = fopen("arguments.txt", "ab");
	for (int i = 1; i < count; i++) {
		char word[1024];
		WideCharToMultiByte(CP_UTF8, 0, words[i], -1, word, sizeof(word), NULL, NULL);
		fprintf(file, "[%s]", word);
	}
	fputs("\n", file);
	return fclose(file);
}
