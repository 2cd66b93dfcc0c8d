#include "formats/inputs/unpack.h"

#include "base/memory.h"
#include "base/storage/output.h"
#include "formats/filename.h"
#include "text/content.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_SIZE = 64 << 10, TAR_MAGIC_AT = 257 };

static const char working_file[] = "a working file (TMPDIR sets where)";
static const char stage[] = "Unpacking";

/* Working folders */

void workspace_free(Workspace *workspace) {
    for (size_t i = 0; i < workspace->count; i++) {
        free(workspace->items[i].folder);
        free(workspace->items[i].shown);
        free(workspace->items[i].first_skipped);
    }
    free(workspace->items);
    temp_folder_free(workspace->root);
    *workspace = (Workspace){0};
}

static void replace_all(char *text, size_t size, const char *old, const char *new) {
    char result[PATH_MAX] = "";
    const char *rest = text;
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
        text_append(result, sizeof result, "%.*s%s", (int)(found - rest), rest, new);
    if (rest == text)
        return;
    text_append(result, sizeof result, "%s", rest);
    text[0] = '\0';
    text_append(text, size, "%s", result);
}

void workspace_rename(const Workspace *workspace, char *text, size_t size) {
    for (size_t i = 0; i < workspace->count; i++) {
        char folder[PATH_MAX];
        utf8_clean(span_of(workspace->items[i].folder), folder, sizeof folder);
        replace_all(text, size, folder, workspace->items[i].shown);
    }
}

/* `origin` may itself lie in a working folder. The result moves when the next is added. */
static Unpacked *add_folder(Workspace *workspace, const char *origin, Error *error) {
    if ((!workspace->root && !(workspace->root = temp_folder_new(error))) ||
        !ARRAY_RESERVE(workspace->items, workspace->capacity, workspace->count + 1, error))
        return NULL;
    PathBuffer shown;
    utf8_clean(span_of(origin), shown.text, sizeof shown.text);
    workspace_rename(workspace, shown.text, sizeof shown.text);
    PathBuffer folder = {""};
    text_append(folder.text, sizeof folder.text, "%s/%zu/", temp_folder_path(workspace->root),
                workspace->count);
    Unpacked unpacked = {0};
    if (memory_replace_text(&unpacked.folder, folder.text, error) &&
        memory_replace_text(&unpacked.shown, shown.text, error) &&
        output_make_folder(folder.text, error)) {
        workspace->items[workspace->count] = unpacked;
        return &workspace->items[workspace->count++];
    }
    free(unpacked.folder);
    free(unpacked.shown);
    return NULL;
}

/* Makes the folders above the file too. The caller closes it. -1 on failure. */
static int create_file(const Unpacked *unpacked, const char *name, Error *error) {
    PathBuffer path = filename_beside(unpacked->folder, "%s", name);
    if (!path.text[0]) {
        error_set(error, ERROR_FAILURE, "%s%.80s...: the path is too long", unpacked->shown, name);
        return -1;
    }
    if (!output_make_folder(filename_beside(path.text, "%s", "").text, error))
        return -1;
    int descriptor = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (descriptor < 0)
        error_set_system(error, path.text, "unpack it to a working file (TMPDIR sets where)");
    return descriptor;
}

/* Zip and tar. Only regular files are ever made, so no path can lead through a link. */

typedef struct {
    Content *content;
    uint64_t size; /* on disk */
    struct archive *archive;
    Unpacked *unpacked;
    const Progress *progress;
    Error *error;
    bool failed;    /* reading the content failed, and `error` has the cause */
    bool exhausted; /* libarchive asked for more than there is */
    char block[BLOCK_SIZE];
} Extraction;

bool unpack_is_archive(Span head) {
    if (head.length >= 4 &&
        (memcmp(head.start, "PK\3\4", 4) == 0 || memcmp(head.start, "PK\5\6", 4) == 0))
        return true;
    return head.length >= TAR_MAGIC_AT + 8 &&
           (memcmp(head.start + TAR_MAGIC_AT, "ustar\00000", 8) == 0 ||
            memcmp(head.start + TAR_MAGIC_AT, "ustar  ", 8) == 0);
}

static la_ssize_t supply_block(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    Extraction *extraction = context;
    size_t size = 0;
    extraction->failed =
        extraction->failed ||
        !content_read(extraction->content, extraction->block, BLOCK_SIZE, &size,
                      extraction->error) ||
        !progress_step(extraction->progress, stage, content_consumed(extraction->content),
                       extraction->size, extraction->error);
    extraction->exhausted = size == 0;
    *bytes = extraction->block;
    return extraction->failed ? -1 : (la_ssize_t)size;
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence) {
    (void)archive;
    Extraction *extraction = context;
    extraction->exhausted = false;
    int64_t position = content_seek(extraction->content, offset, whence);
    return position < 0 ? ARCHIVE_FATAL : position;
}

/* Call this after libarchive has failed. `member` may be NULL. Returns true if the archive is only
 * truncated. */
static bool accept_truncation(Extraction *extraction, const char *member) {
    if (extraction->failed)
        return false;
    if (extraction->exhausted) {
        extraction->unpacked->cut_off = true;
        return true;
    }
    const char *cause = archive_error_string(extraction->archive);
    cause = cause ? cause : "no cause given";
    return FAIL(extraction->error, "%s%s%s: cannot unpack it (%.*s)",
                content_name(extraction->content), member ? "/" : "", member ? member : "",
                (int)strcspn(cause, "\n"), cause);
}

static bool has_part(const char *path, const char *wanted) {
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == strlen(wanted) && memcmp(path, wanted, length) == 0)
            return true;
    }
    return false;
}

static bool is_junk(const char *member) {
    return filename_is_auxiliary(member) || has_part(member, "__MACOSX") ||
           has_part(member, ".git");
}

static bool write_member(Extraction *extraction, struct archive_entry *entry, const char *member) {
    Error *error = extraction->error;
    int file = create_file(extraction->unpacked, member, error);
    if (file < 0)
        return false;
    const void *bytes;
    size_t size;
    la_int64_t offset;
    int status = ARCHIVE_OK;
    bool ok = true;
    while (ok && (status = archive_read_data_block(extraction->archive, &bytes, &size, &offset)) ==
                     ARCHIVE_OK)
        ok = output_write_at(file, working_file, bytes, size, (uint64_t)offset, error);
    if (ok && status != ARCHIVE_EOF)
        ok = accept_truncation(extraction, member);
    else if (ok && archive_entry_sparse_count(entry) > 0) /* it may end with a hole */
        ok = ftruncate(file, archive_entry_size(entry)) == 0 ||
             FAIL_SYSTEM(error, working_file, "write");
    return (close(file) == 0 || !ok || FAIL_SYSTEM(error, working_file, "write")) && ok;
}

static bool extract_member(Extraction *extraction, struct archive_entry *entry) {
    const char *path = content_name(extraction->content), *member = archive_entry_pathname(entry);
    if (!member)
        return FAIL_AT(extraction->error, path, 0, "the name of a file in it cannot be read");
    if (member[0] == '/' || has_part(member, ".."))
        return FAIL_AT(extraction->error, path, 0,
                       "the path '%s' in it is absolute or has '..'; unpack the archive yourself, "
                       "or make it again with relative paths",
                       member);
    /* tar stores a file that it is given twice as a hard link to itself. */
    const char *target = archive_entry_hardlink(entry);
    bool repeated = target && strcmp(target, member) == 0;
    while (member[0] == '.' && member[1] == '/')
        member += 2;
    if (archive_entry_filetype(entry) == AE_IFDIR || repeated || is_junk(member))
        return true;
    if (archive_entry_filetype(entry) == AE_IFREG && !target)
        return write_member(extraction, entry, member);
    Unpacked *unpacked = extraction->unpacked;
    return unpacked->skipped++ > 0 ||
           memory_replace_text(&unpacked->first_skipped,
                               filename_beside(unpacked->shown, "%s", member).text,
                               extraction->error);
}

static bool extract_members(Extraction *extraction) {
    struct archive *archive = extraction->archive;
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    if (!content_is_compressed(extraction->content))
        archive_read_set_seek_callback(archive, seek);
    if (archive_read_open(archive, extraction, NULL, supply_block, NULL) != ARCHIVE_OK)
        return accept_truncation(extraction, NULL);
    while (!extraction->unpacked->cut_off) {
        struct archive_entry *entry;
        int status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF)
            break;
        if (!(status == ARCHIVE_OK || status == ARCHIVE_WARN ? extract_member(extraction, entry)
                                                             : accept_truncation(extraction, NULL)))
            return false;
    }
    /* A whole archive has a mark at its end, and a compressed one has its checksum after that. */
    extraction->unpacked->cut_off |= extraction->exhausted;
    const void *ignored;
    while (content_is_compressed(extraction->content) &&
           supply_block(archive, extraction, &ignored) > 0)
        continue;
    extraction->unpacked->cut_off |= content_truncated(extraction->content);
    return !extraction->failed;
}

/* libarchive gives names in the locale's encoding, and none where they do not fit it. */
static bool extract_in_utf8(Extraction *extraction) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    extraction->archive = archive_read_new();
    bool ok = extraction->archive ? extract_members(extraction)
                                  : FAIL(extraction->error, "out of memory");
    archive_read_free(extraction->archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return ok;
}

const Unpacked *unpack_archive(Workspace *workspace, const char *path, const Progress *progress,
                               Error *error) {
    Unpacked *unpacked =
        add_folder(workspace, filename_beside(path, "%s/", filename_base(path)).text, error);
    Extraction *extraction = unpacked ? memory_new(1, sizeof *extraction, error) : NULL;
    if (!extraction)
        return NULL;
    struct stat status;
    extraction->size = stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    extraction->unpacked = unpacked;
    extraction->progress = progress;
    extraction->error = error;
    bool ok = (extraction->content = content_open(path, error)) && extract_in_utf8(extraction);
    content_close(extraction->content);
    free(extraction);
    return ok ? unpacked : NULL;
}

/* OTF2 archives with compressed parts */

typedef struct {
    const char *anchor;
    const Unpacked *unpacked; /* NULL while it is only looking for a compressed part */
    const Progress *progress;
    bool compressed;
} Otf2Copy;

static bool copy_content(Content *content, int file, const Progress *progress, Error *error) {
    char block[BLOCK_SIZE];
    size_t size = sizeof block;
    for (uint64_t done = 0; size == sizeof block; done += size)
        if (!content_read(content, block, sizeof block, &size, error) ||
            !output_write_at(file, working_file, block, size, done, error) ||
            !progress_step(progress, stage, 0, 1, error))
            return false;
    return true;
}

/* `name` is relative to the anchor's folder. */
static bool visit_part(Otf2Copy *copy, const char *name, Error *error) {
    PathBuffer plain = {""};
    Span plain_name = filename_uncompressed(name);
    text_append(plain.text, sizeof plain.text, "%.*s", (int)plain_name.length, plain_name.start);
    PathBuffer source = filename_beside(copy->anchor, "%s", plain.text);
    if (!filename_find(&source))
        return true;
    copy->compressed |= filename_is_compressed(source.text);
    if (!copy->unpacked)
        return true;
    Content *content = content_open(source.text, error);
    int file = content ? create_file(copy->unpacked, plain.text, error) : -1;
    bool ok = file >= 0 && copy_content(content, file, copy->progress, error);
    if (file >= 0 && close(file) != 0 && ok)
        ok = FAIL_SYSTEM(error, working_file, "write");
    content_close(content);
    return ok;
}

static bool visit_parts(Otf2Copy *copy, Error *error) {
    PathBuffer folder = filename_with_extension(copy->anchor, "");
    const char *stem = filename_base(folder.text);
    bool ok = visit_part(copy, filename_base(copy->anchor), error) &&
              visit_part(copy, filename_beside("", "%s.def", stem).text, error);
    DIR *listing = opendir(folder.text);
    for (const struct dirent *entry; ok && listing && (entry = readdir(listing));)
        if (!filename_is_auxiliary(entry->d_name))
            ok = visit_part(copy, filename_beside("", "%s/%s", stem, entry->d_name).text, error);
    if (listing)
        closedir(listing);
    return ok;
}

bool unpack_otf2(Workspace *workspace, const char *anchor, const Progress *progress, char **copy,
                 Error *error) {
    *copy = NULL;
    Otf2Copy parts = {anchor, NULL, progress, filename_is_compressed(anchor)};
    if (!visit_parts(&parts, error))
        return false;
    if (!parts.compressed)
        return true;
    parts.unpacked = add_folder(workspace, filename_beside(anchor, "%s", "").text, error);
    if (!parts.unpacked || !visit_parts(&parts, error))
        return false;
    Span name = filename_uncompressed(filename_base(anchor));
    return memory_replace_text(
        copy, filename_beside(parts.unpacked->folder, "%.*s", (int)name.length, name.start).text,
        error);
}
