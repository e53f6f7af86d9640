import { Option, type Command } from "commander";

const EXAMPLES = `
Stop every service and worker first. The source is kept, unless it is also the destination.
If this is cut short, run it again. See docs/storage.md.

Examples:
  betarho migrate --from betarho-data --to redis://db:6379 --to-blobs s3://lab/betarho
  REDIS_URL=redis://db:6379 betarho migrate --to-blobs s3://lab/betarho`;

export function addMigrateCommand(program: Command): void {
  program
    .command("migrate")
    .description("move a service's data between a folder, Redis and S3")
    .option("--from <place>", "a data folder or a Redis URL (default: REDIS_URL, else BETARHO_DATA_DIR)")
    .option("--from-blobs <url>", "the source's s3://bucket/prefix, or none (default: BETARHO_BLOB_URL)")
    .addOption(
      new Option("--to <place>", "a data folder or a Redis URL; without it, the source").env("BETARHO_MIGRATE_TO"),
    )
    .option("--to-blobs <url>", "the destination's s3://bucket/prefix, or none (default: none)")
    .option("--replace", "overwrite an item that differs at the destination")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: object) => (await import("./run-migration.ts")).runMigration(flags));
}
