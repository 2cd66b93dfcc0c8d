#include "cli/help.h"

#include "formats/reader.h"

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
    for (size_t i = 0; i < reader_count(); i++)
        printf(" %s%s", reader_at(i)->name, i + 1 < reader_count() ? "," : ".\n");
    puts("A TIME is a number with s, ms, us or ns (bare: seconds), a percentage, or end.\n"
         "Exit status: 0 done, 1 bad input or a failure, 2 bad usage.");
}

static void print_option(const Option *option) {
    char usage[96] = "";
    if (option->letter)
        text_append(usage, sizeof usage, "-%c, ", option->letter);
    text_append(usage, sizeof usage, "--%s %s", option->name,
                option->value_name ? option->value_name : "");
    printf("  %-*s %s\n", OPTION_WIDTH, usage, option->help);
}

void help_print_command(const Command *command) {
    printf("Usage: seecube %s %s\n\n%s\n", command->name, command->arguments, command->summary);
    if (command->details)
        printf("\n%s", command->details);
    puts("\nOptions:");
    for (size_t i = 0; i < command->option_count; i++)
        print_option(&command->options[i]);
    if (command->settings)
        print_option(&(Option){"config", 0, "FILE", "apply a settings file; options win over it"});
    for (size_t i = 0; i < settings_key_count(); i++) {
        const SettingsKey *key = settings_key_at(i);
        if (key->group & command->settings)
            print_option(&(Option){key->name, 0, key->value_name, key->help});
    }
}
