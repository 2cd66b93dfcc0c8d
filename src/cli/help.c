#include "cli/help.h"

#include "cli/command_table.h"
#include "cli/options.h"
#include "formats/registry.h"

enum { OPTION_WIDTH = 27 };

void help_print_overview(void) {
    puts("Seecube shows what a message-passing program does to its network.\n\n"
         "Usage: seecube [TRACE] [OPTIONS]      open the window; Space plays and pauses\n"
         "       seecube COMMAND ...            `seecube COMMAND --help` lists its options\n"
         "       seecube --version\n\nCommands:");
    for (size_t i = 0; i < command_count(); i++)
        printf("  %-10s %s\n", command_at(i)->name, command_at(i)->summary);
    fputs("\nA TRACE is a merged .sct file, or files or a folder in one of these formats:\n ",
          stdout);
    for (size_t i = 0; i < format_count(); i++)
        printf(" %s%s", format_at(i)->name, i + 1 < format_count() ? "," : ".\n");
    puts("It may come through a pipe, and - is standard input.\n"
         "A TIME is a number with s, ms, us or ns (bare: seconds), a percentage, or end.\n"
         "Exit status: 0 done, 1 bad input or a failure, 2 bad usage.");
}

void help_print_command(const Command *command) {
    printf("Usage: seecube %s %s\n\n%s\n", command->name, command->arguments, command->summary);
    if (command->details)
        printf("\n%s", command->details);
    puts("\nOptions:");
    Option options[MOST_OPTIONS];
    size_t count = options_of_command(command, options);
    for (size_t i = 0; i < count; i++)
        option_write_help(&options[i], OPTION_WIDTH, stdout);
}
