package credentials

import (
	"strings"
	"testing"
)

var cases = map[string]string{
	"postgres://etl:SECRET@db.example.org:5432":                       "postgres://db.example.org:5432",
	"postgres://etl:SEC@RE/T@db.example.org/shop":                     "postgres://db.example.org/shop",
	"postgres://etl:12/SECRET@db.example.org":                         "postgres://db.example.org",
	"https://SECRET@git.example.org/repo":                             "https://git.example.org/repo",
	"jdbc:sqlserver://db.example.org;user=etl;password=SECRET":        "jdbc:sqlserver://db.example.org",
	"jdbc:sqlserver://db:1433;Password={a;SECRET@}}x};databaseName=a": "jdbc:sqlserver://db:1433;databaseName=a",
	"jdbc:mysql://db/shop?user=etl&password=SECRET&ssl=true":          "jdbc:mysql://db/shop?ssl=true",
	"jdbc:oracle:thin:etl/SECRET@db:1521:shop":                        "jdbc:oracle:thin:@db:1521:shop",
	"jdbc:teradata://db/DATABASE=a,PASSWORD=SECRET,TMODE=ANSI":        "jdbc:teradata://db/DATABASE=a,TMODE=ANSI",
	"host=db password='a SECRET' dbname=shop":                         "host=db dbname=shop",
	"https://a.example.org/f.csv?sv=1&sig=SECRET":                     "https://a.example.org/f.csv?sv=1",
	"a.csv?X-Amz-Credential=SECRET&X-Amz-Signature=SECRET":            "a.csv",
	"postgres://ana@example.org:SECRET@db":                            "postgres://db",
	"etl:SECRET@db.example.org:5432":                                  "db.example.org:5432",
	"jdbc:snowflake://a/?private_key_file_pwd=SECRET":                 "jdbc:snowflake://a/",
	"jdbc:bigquery://h;OAuthPvtKey=SECRET":                            "jdbc:bigquery://h",
	"etl:SECRET@tcp(db:3306)/x":                                       "tcp(db:3306)/x",
	"scott/SECRET@db:1521/orcl":                                       "db:1521/orcl",
	"https://f.example.org/api?code=SECRET":                           "https://f.example.org/api",
	"postgres://u:a SECRET@db":                                        "postgres://db",
	"postgres://u:12345/SECRET/y@db":                                  "postgres://db",
	"mysql+pymysql://u:12/SECRET/y@db:3306":                           "mysql+pymysql://db:3306",
	"https://u:99999/SECRET/y@example.org":                            "https://example.org",
	"postgres://db:5432/shop?user=ana@example.org":                    "postgres://db:5432/shop",
	"postgres://db:5432/shop?sslrootcert=/home/ana@example.org/ca":    "",
	"https://example.org:8443/pkg/left-pad@1.3":                       "",
	"prices/token=eth/day=1":                                          "",
	"abfss://lake@account.example.org":                                "",
	"warehouse/clicks/user=7/day=2026-03-01":                          "",
	"hdfs://node:8020/home/ana@example.org":                           "",
	"s3://lake/mail/ana@example.org":                                  "",
	"project:shop.orders@1700000000":                                  "",
}

func TestDrop(t *testing.T) {
	for text, want := range cases {
		if want == "" {
			want = text
		}
		if got := Drop(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzPasswordInAURL(f *testing.F) {
	f.Add("a@b/c", "d?e=f")
	f.Fuzz(func(t *testing.T, before, after string) {
		password := before + "SECRET" + after
		if strings.ContainsAny(password, " \t\r\n\f") || strings.IndexAny(password, "0123456789") == 0 {
			return
		}
		if got := Drop("postgres://etl:" + password + "@db.example.org:5432"); strings.Contains(got, "SECRET") {
			t.Fatalf("%q gave %q", password, got)
		}
	})
}
