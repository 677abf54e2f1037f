<!-- Weft writes this file at every start. It sizes the engine for sharing a small machine. -->
<clickhouse>
    <!-- No query log is configured, so no statement or parameter reaches the disk. -->
    <logger><level>none</level></logger>

    <background_pool_size>4</background_pool_size>
    <background_schedule_pool_size>4</background_schedule_pool_size>
    <background_common_pool_size>2</background_common_pool_size>
    <background_move_pool_size>1</background_move_pool_size>
    <background_fetches_pool_size>1</background_fetches_pool_size>
    <max_thread_pool_free_size>32</max_thread_pool_free_size>

    <mark_cache_size>67108864</mark_cache_size>
    <index_mark_cache_size>16777216</index_mark_cache_size>
    <primary_index_cache_size>67108864</primary_index_cache_size>
    <query_condition_cache_size>8388608</query_condition_cache_size>
    <uncompressed_cache_size>0</uncompressed_cache_size>
    <index_uncompressed_cache_size>0</index_uncompressed_cache_size>

    <merge_tree>
        <!-- Statistics of every column slow each insert and merge, and Weft's queries go by the primary key. -->
        <auto_statistics_types></auto_statistics_types>
        <!-- The defaults of these exceed the small pool above. -->
        <number_of_free_entries_in_pool_to_execute_mutation>2</number_of_free_entries_in_pool_to_execute_mutation>
        <number_of_free_entries_in_pool_to_lower_max_size_of_merge>2</number_of_free_entries_in_pool_to_lower_max_size_of_merge>
        <number_of_free_entries_in_pool_to_execute_optimize_entire_partition>2</number_of_free_entries_in_pool_to_execute_optimize_entire_partition>
    </merge_tree>

    <!-- Every session is this user. It is granted no source, so no table can be a file, a URL or another server. -->
    <users_config>THIS_FILE</users_config>
    <remote_url_allow_hosts/>
    <profiles><default/></profiles>
    <quotas><default/></quotas>
    <users>
        <default>
            <password/>
            <networks><ip>::/0</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
            <grants>
                <query>GRANT SHOW, SELECT, INSERT, ALTER, CREATE DATABASE, CREATE TABLE, CREATE VIEW, CREATE TEMPORARY TABLE,
                    DROP, TRUNCATE, OPTIMIZE, SYSTEM, KILL QUERY ON *.*</query>
            </grants>
        </default>
    </users>
</clickhouse>
