#include "store/limits.h"

static size_t share_of(uint64_t disk_bytes, unsigned divisor, size_t least_mib, size_t most_mib)
{
    return CLAMP(disk_bytes / divisor / MIB, least_mib, most_mib) * MIB;
}

struct store_limits store_limits_for(uint64_t disk_bytes)
{
    size_t file_bytes = share_of(disk_bytes, 64, 1, 8);
    size_t reserve_bytes = share_of(disk_bytes, 16, 2, 64);
    return (struct store_limits){
        .broker =
            {
                .block_bytes = file_bytes / 8,
                .buffer_bytes = reserve_bytes / 2,
                .cache_bytes = 8 * MIB,
                .read_bytes = 256 * KIB,
                .fetch_bytes = MIB,
                .segment_bytes = TOPIC_SEGMENT_BYTES_DEFAULT,
                .object_bytes = 16 * MIB,
                .compaction_keys = 1500000,
                .copy_bytes = BATCH_FULL_SIZE,
                .copy_records = BATCH_RECORDS_MAX,
                .export_bytes = 256 * MIB,
                .check_steps = SCHEMA_QUICK_STEPS,
                .schema_bytes = 1024 * MIB,
                .linger_links = 16,
            },
        .journal_file_bytes = file_bytes,
        .checkpoint_bytes = share_of(disk_bytes, 32, 2, 64),
        .reserve_bytes = reserve_bytes,
        .metadata_spare_bytes = 256 * KIB,
    };
}
