/* Rows from a CSV file whose first line names the columns. Unknown columns are passed over. A line that
 * starts with # is a comment, unless it is part of the table, as "#,m,n,k" and "#1 big,9,9,9" under it are.
 */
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

static gemm_status split(const char *line, char separator, bool has_quoting, cells *into) {
    into->count = 0;
    for (int cell = 0; cell < MAX_CELLS; ++cell) {
        const char *start = line;
        bool quoted = false;
        for (; *line != '\0' && (*line != separator || quoted); ++line) {
            quoted = has_quoting && quoted != (*line == '"');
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
    /* A header that starts with # may prove to be a comment, so it is settled only by a row under it. */
    bool is_settled;
    bench_row *rows;
    int count;
} reader;

static bool starts_with_hash(const char *line) {
    return line[strspn(line, " \t\"")] == '#';
}

static bool looks_like_header(const cells *line) {
    bool any_field = false;
    for (int i = 0; i < line->count; ++i) {
        if (isdigit((unsigned char)line->text[i][0])) {
            return false;
        }
        any_field = any_field || find_field(line->text[i]) >= 0;
    }
    return any_field;
}

/* NumPy's savetxt writes a header as "# m,n,k". */
static void drop_hash_before_field(char *cell) {
    const char *name = cell + strspn(cell, "# \t");
    if (find_field(name) >= 0) {
        memmove(cell, name, strlen(name) + 1);
    }
}

static gemm_status settle_header(reader *r) {
    const bool was_settled = r->is_settled;
    r->is_settled = true;
    return was_settled ? GEMM_SUCCESS : check_header(&r->header);
}

/* Takes the line as the header if it is one, and says whether it was. */
static gemm_status offer_header(reader *r, const char *line, bool *is_header) {
    const char separator = line[strcspn(line, ",;\t")];
    const bool is_first_plain_line = r->header.count == 0 && !starts_with_hash(line);
    const gemm_status status = split(line, separator, true, &r->values);
    if (status != GEMM_SUCCESS || r->values.count == 0) {
        return is_first_plain_line ? status : GEMM_SUCCESS;
    }
    drop_hash_before_field(r->values.text[0]);
    *is_header = is_first_plain_line || looks_like_header(&r->values);
    if (!*is_header) {
        return GEMM_SUCCESS;
    }
    r->header = r->values;
    r->separator = separator;
    return starts_with_hash(line) ? GEMM_SUCCESS : settle_header(r);
}

/* A # can start a row only in a column of notes, and then another cell must hold a value of its field. */
static bool is_comment(reader *r, const char *line, bench_row scratch) {
    if (!starts_with_hash(line)) {
        return false;
    }
    if (find_field(r->header.text[0]) >= 0) {
        return true;
    }
    if (split(line, r->separator, true, &r->values) != GEMM_SUCCESS) {
        /* A comment may have a lone quote. A row with one is refused later. */
        split(line, r->separator, false, &r->values);
    }
    for (int i = 1; i < r->values.count && i < r->header.count; ++i) {
        const int field = find_field(r->header.text[i]);
        if (field >= 0 && set_field(&scratch, field, r->values.text[i]) == GEMM_SUCCESS) {
            return false;
        }
    }
    return true;
}

static gemm_status read_line(reader *r, const char *line, bench_row row) {
    if (!r->is_settled) {
        line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        bool is_header = false;
        TRY(offer_header(r, line, &is_header));
        if (is_header || r->header.count == 0) {
            return GEMM_SUCCESS;
        }
    }
    if (is_comment(r, line, row)) {
        return GEMM_SUCCESS;
    }
    TRY(split(line, r->separator, true, &r->values));
    if (r->values.count == 0) {
        return GEMM_SUCCESS;
    }
    TRY(settle_header(r));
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
