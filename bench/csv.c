/* Rows from a CSV file whose first line names the columns. Unknown columns are passed over. */
#include "core/error.h"
#include "row.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_CELLS = 64, CELL_SIZE = 64 };

typedef struct {
    char text[MAX_CELLS][CELL_SIZE];
    int count; /* up to the last cell that is not empty */
} cells;

static bool is_padding(char c) {
    return c == '"' || isspace((unsigned char)c);
}

/* Trims spaces and quotes. A cell that is cut short ends in "...", which no field accepts. */
static void copy_cell(char *to, const char *start, const char *end) {
    while (start < end && is_padding(*start)) {
        ++start;
    }
    while (start < end && is_padding(end[-1])) {
        --end;
    }
    const int room = CELL_SIZE - (int)sizeof "...";
    const bool cut = end - start > room;
    snprintf(to, CELL_SIZE, "%.*s%s", cut ? room : (int)(end - start), start, cut ? "..." : "");
}

static gemm_status split(const char *line, char separator, cells *into) {
    into->count = 0;
    for (int cell = 0; cell < MAX_CELLS; ++cell) {
        const char *start = line;
        bool quoted = false;
        for (; *line != '\0' && (*line != separator || quoted); ++line) {
            quoted = quoted != (*line == '"');
        }
        if (quoted) {
            return INVALID("a quote is not closed");
        }
        copy_cell(into->text[cell], start, line);
        into->count = into->text[cell][0] != '\0' ? cell + 1 : into->count;
        if (*line++ == '\0') {
            return GEMM_SUCCESS;
        }
    }
    return INVALID("more than %d columns", MAX_CELLS);
}

static gemm_status check_header(const cells *header) {
    bool is_named[FIELD_COUNT] = {false};
    bool any_field = false;
    for (int i = 0; i < header->count; ++i) {
        const int field = find_field(header->text[i]);
        if (field < 0) {
            /* An unknown column may be a misspelt field. */
            fprintf(stderr, "crossgemm-bench: passing over the column \"%s\"\n", header->text[i]);
        } else if (is_named[field]) {
            return INVALID("two columns are named %s", header->text[i]);
        } else {
            is_named[field] = any_field = true;
        }
    }
    return any_field ? GEMM_SUCCESS
                     : INVALID("the first line must name the columns, such as m,n,k, in UTF-8");
}

static gemm_status parse_row(const cells *header, const cells *values, bench_row *row) {
    if (values->count > header->count) {
        return INVALID("%d values under %d column names", values->count, header->count);
    }
    for (int i = 0; i < values->count; ++i) {
        if (values->text[i][0] != '\0' && find_field(header->text[i]) >= 0) {
            TRY(set_field(row, find_field(header->text[i]), values->text[i]));
        }
    }
    return check_row(row);
}

typedef struct {
    char separator;
    cells header, values;
    bench_row *rows;
    int count;
} reader;

static gemm_status read_line(reader *r, const char *line, bench_row row) {
    if (r->header.count == 0) {
        line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        r->separator = line[strcspn(line, ",;\t")];
    }
    if (line[strspn(line, " \t\"")] == '#') {
        return GEMM_SUCCESS;
    }
    TRY(split(line, r->separator, &r->values));
    if (r->values.count == 0) {
        return GEMM_SUCCESS;
    }
    if (r->header.count == 0) {
        r->header = r->values;
        return check_header(&r->header);
    }
    TRY(parse_row(&r->header, &r->values, &row));
    bench_row *grown = realloc(r->rows, (size_t)(r->count + 1) * sizeof row);
    if (grown == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "out of memory");
    }
    r->rows = grown;
    r->rows[r->count++] = row;
    return GEMM_SUCCESS;
}

gemm_status read_csv(const char *path, bench_row defaults, bench_row **rows, int *count) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (file == NULL) {
        return INVALID("%s: %s", path, strerror(errno));
    }
    reader r = {0};
    gemm_status status = GEMM_SUCCESS;
    char *line = NULL;
    size_t capacity = 0;
    int number = 0;
    for (ssize_t length; status == GEMM_SUCCESS && (length = getline(&line, &capacity, file)) > 0;) {
        const bool text = strlen(line) == (size_t)length;
        /* A lone carriage return ends a line too. */
        char *rest = line;
        do {
            ++number;
            status = text ? read_line(&r, strsep(&rest, "\r"), defaults)
                          : INVALID("a zero byte: save the file as UTF-8 text");
        } while (status == GEMM_SUCCESS && rest != NULL && *rest != '\n');
    }
    free(line);
    fclose(file);
    *rows = r.rows;
    *count = r.count;
    if (status != GEMM_SUCCESS) {
        prefix_last_error("%s, line %d", path, number);
        return status;
    }
    return r.count > 0 ? GEMM_SUCCESS : INVALID("%s has no rows under its header", path);
}
