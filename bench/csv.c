/* Rows from a CSV file whose first line names the columns. Unknown columns are passed over. */
#include "error.h"
#include "row.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_CELLS = 64, CELL_SIZE = 64 };

typedef struct {
    char text[MAX_CELLS][CELL_SIZE];
    int count; /* up to the last cell that is not empty */
} cells;

/* No value that matters has a space in it, so spaces and quotes are simply dropped. */
static void split(const char *line, char separator, cells *into) {
    memset(into, 0, sizeof *into);
    bool quoted = false;
    size_t length = 0;
    for (int cell = 0; *line != '\0' && cell < MAX_CELLS; ++line) {
        quoted = quoted != (*line == '"');
        if (*line == separator && !quoted) {
            ++cell;
            length = 0;
        } else if (strchr(" \t\r\n\"", *line) == NULL && length < CELL_SIZE - 1) {
            into->text[cell][length++] = *line;
            into->count = cell + 1;
        }
    }
}

static gemm_status parse_row(const cells *header, const cells *values, bench_row *row) {
    if (values->count > header->count) {
        return INVALID("%d values under %d column names", values->count, header->count);
    }
    for (int i = 0; i < values->count; ++i) {
        if (values->text[i][0] != '\0' && is_field(header->text[i])) {
            TRY(set_field(row, header->text[i], values->text[i]));
        }
    }
    return check_complete(row);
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
    split(line, r->separator, &r->values);
    if (r->values.count == 0 || r->values.text[0][0] == '#') {
        return GEMM_SUCCESS;
    }
    if (r->header.count == 0) {
        r->header = r->values;
        for (int i = 0; i < r->header.count; ++i) {
            if (is_field(r->header.text[i])) {
                return GEMM_SUCCESS;
            }
        }
        return INVALID("the first line must name the columns, such as m,n,k, in UTF-8");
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
    while (status == GEMM_SUCCESS && getline(&line, &capacity, file) > 0) {
        ++number;
        status = read_line(&r, line, defaults);
    }
    free(line);
    fclose(file);
    *rows = r.rows;
    *count = r.count;
    if (status != GEMM_SUCCESS) {
        char reason[400];
        snprintf(reason, sizeof reason, "%s", gemm_last_error());
        return FAIL(status, "%s, line %d: %s", path, number, reason);
    }
    return r.count > 0 ? GEMM_SUCCESS : INVALID("%s has no rows under its header", path);
}
