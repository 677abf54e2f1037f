// Uses the front through ClickHouse's JDBC driver, as DBeaver and Metabase do.
// Arguments: the JDBC URL, the user, the password and the database, whose table t holds 0, 1 and 2.

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;

public class Analyst {
    static String url, user, password, database;
    static int failures;

    public static void main(String[] args) throws Exception {
        url = args[0];
        user = args[1];
        password = args[2];
        database = args[3];
        try (Connection connection = connect(Map.of())) {
            expect("isValid", connection.isValid(30), true);
            browses(connection.getMetaData());
            answersEveryListing(connection.getMetaData());
            reads(connection);
            prepares(connection);
            fails(connection);
            cancels(connection);
        }
        takesTheToolsOptions();
        System.exit(failures);
    }

    static Connection connect(Map<String, String> options) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of("user", user, "password", password));
        properties.putAll(options);
        return DriverManager.getConnection(url, properties);
    }

    static void browses(DatabaseMetaData meta) throws SQLException {
        expect("product", meta.getDatabaseProductName(), "ClickHouse");
        expect("version", meta.getDatabaseMajorVersion() >= 26, true);
        expect("schemas", column(meta.getSchemas(), "TABLE_SCHEM").contains(database), true);
        expect("all tables", column(meta.getTables(null, null, "%", null), "TABLE_NAME").contains("t"), true);
        expect("tables", column(meta.getTables(null, database, "%", new String[] {"TABLE"}), "TABLE_NAME"), List.of("t"));
        expect("views", column(meta.getTables(null, database, "%", new String[] {"VIEW"}), "TABLE_NAME"), List.of("v"));
        expect("columns", column(meta.getColumns(null, database, "v", "%"), "COLUMN_NAME"), List.of("half"));
        expect("their types", column(meta.getColumns(null, database, "v", "%"), "DATA_TYPE"), List.of("" + Types.DOUBLE));
        expect("their comments", column(meta.getColumns(null, database, "v", "%"), "REMARKS"), List.of("Half of n."));
        expect("types", column(meta.getTypeInfo(), "TYPE_NAME").contains("DateTime64"), true);
    }

    // A tool's tree of objects may ask for any of them.
    static void answersEveryListing(DatabaseMetaData meta) throws Exception {
        for (Method method : DatabaseMetaData.class.getMethods()) {
            if (method.getReturnType() != ResultSet.class) {
                continue;
            }
            Map<Class<?>, Object> samples = Map.of(String.class, "t", int.class, 0, boolean.class, false);
            try (ResultSet rows = (ResultSet) method.invoke(meta, Arrays.stream(method.getParameterTypes()).map(samples::get).toArray())) {
                rows.next();
            } catch (InvocationTargetException e) {
                expect(method.getName(), e.getCause(), null);
            }
        }
    }

    static void reads(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            ResultSet row = statement.executeQuery("SELECT toDateTime64('2026-07-10 06:19:00.5', 9, 'UTC'), toDate32('2026-07-10'), "
                + "CAST(NULL, 'Nullable(Float64)'), true, ['mei', '篮球'], CAST([(4.8, 45.7)], 'Array(Tuple(lon Float64, lat Float64))')");
            row.next();
            expect("time", row.getObject(1, OffsetDateTime.class).toInstant(), Instant.parse("2026-07-10T06:19:00.5Z"));
            expect("date", row.getObject(2, LocalDate.class), LocalDate.of(2026, 7, 10));
            expect("null", row.getObject(3), null);
            expect("bool", row.getObject(4), true);
            expect("array", Arrays.deepToString((Object[]) row.getArray(5).getArray()), "[mei, 篮球]");
            expect("path", Arrays.deepToString((Object[]) row.getArray(6).getArray()), "[[4.8, 45.7]]");

            expect("many compressed blocks", column(statement.executeQuery("SELECT number FROM numbers(300000)"), "number").size(), 300000);
            expect("no rows", column(statement.executeQuery("SELECT n FROM t WHERE n > 9"), "n"), List.of());
            statement.setMaxRows(2);
            statement.setQueryTimeout(30);
            expect("a page", column(statement.executeQuery("-- a tool's remark\nSELECT n FROM t ORDER BY n"), "n"), List.of("0", "1"));
        }
    }

    static void prepares(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT concat(?, toString(n)) AS s FROM t WHERE n > ? AND now() > ?")) {
            expect("columns before running", statement.getMetaData().getColumnName(1), "s");
            statement.setString(1, "it's \\ file('x') ");
            statement.setInt(2, 1);
            statement.setObject(3, OffsetDateTime.parse("2020-01-01T00:00:00+02:00"));
            expect("prepared", column(statement.executeQuery(), "s"), List.of("it's \\ file('x') 2"));
        }
    }

    static void fails(Connection connection) throws SQLException {
        expectError(connection, "SELECT * FROM missing", "UNKNOWN_TABLE");
        expectError(connection, "SELECT 1 +", "Syntax error");
        expectError(connection, "SELECT throwIf(n = 2, 'too many') FROM t", "too many");
        expectError(connection, "INSERT INTO t VALUES (9)", "READONLY");
        expectError(connection, "DROP TABLE t", "READONLY");
        try (Connection stranger = connect(Map.of("password", "wrong"))) {
            expectError(stranger, "SELECT 1", "AUTHENTICATION_FAILED");
        }
    }

    static void cancels(Connection connection) throws Exception {
        try (Statement statement = connection.createStatement()) {
            Future<?> slow = ForkJoinPool.commonPool().submit(() ->
                statement.executeQuery("SELECT sum(sleepEachRow(0.01)) FROM system.numbers SETTINGS max_block_size = 1"));
            while (!slow.isDone()) { // A cancel misses a query that has not started yet.
                Thread.sleep(100);
                statement.cancel();
            }
            try {
                expect("a cancelled query", slow.get(), null);
            } catch (ExecutionException e) {
                expectCause("a cancelled query", e, "QUERY_WAS_CANCELLED");
            }
        }
    }

    static void takesTheToolsOptions() throws SQLException {
        for (Map<String, String> options : List.of(
            Map.of("jdbc_ignore_unsupported_values", "true", "custom_http_params", "select_sequential_consistency=1,session_timezone=Asia/Shanghai"),
            Map.of("custom_http_params", "async_insert=1,wait_for_async_insert=1"),
            Map.of("jdbc_use_max_result_rows", "true"),
            Map.of("jdbc_metadata_use_show_statements", "false"),
            Map.of("compress", "false"))) {
            try (Connection connection = connect(options); Statement statement = connection.createStatement()) {
                browses(connection.getMetaData());
                statement.setMaxRows(0);
                expect(options.toString(), column(statement.executeQuery("SELECT sum(n) AS n FROM t"), "n"), List.of("3"));
                expectError(connection, "INSERT INTO t VALUES (9)", "READONLY");
            }
        }
    }

    static List<String> column(ResultSet rows, String name) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(rows.getString(name));
        }
        rows.close();
        return values;
    }

    static void expectError(Connection connection, String sql, String cause) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
            expect(sql, "success", cause);
        } catch (SQLException e) {
            expectCause(sql, e, cause);
        }
    }

    static void expectCause(String what, Exception e, String cause) {
        expect(what, e.getMessage().contains(cause) ? cause : e.getMessage(), cause);
    }

    static void expect(String what, Object got, Object want) {
        if (!Objects.equals(got, want)) {
            System.out.println(what + ": got " + got + ", want " + want);
            failures++;
        }
    }
}
