package car

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/units"
)

const obd = "Vehicle.OBD."

// pids gives the path of each standard OBD-II reading, under the names that logging apps give it,
// as scan.Key writes them.
var pids = []struct{ path, unit, names string }{
	{Speed, "", "speedobd vehiclespeed fahrzeuggeschwindigkeit vitesseduvéhicule velocidaddelvehículo скоростьавтомобиля"},
	{EngineSpeed, "", "enginerpm enginespeed motordrehzahl régimemoteur rpmdelmotor оборотыдвигателя"},
	{Odometer, "", "odometer odometerfromecu"},
	{FuelLevel, "", "fuellevelfromengineecu fuellevelinput fuellevel"},
	{Range, "", "distancetoemptyestimated distancetoempty"},
	{OutsideTemp, "", "ambientairtemp ambientairtemperature"},
	{Charge, "", "hybridbatterycharge hybridevbatteryremainingcharge stateofcharge"},
	{"Vehicle.LowVoltageBattery.CurrentVoltage", "V", "voltageobdadapter obdmodulevoltage"},
	{obd + "ControlModuleVoltage", "V", "voltagecontrolmodule controlmodulevoltage"},
	{obd + "CoolantTemperature", "celsius", "enginecoolanttemperature"},
	{obd + "OilTemperature", "celsius", "engineoiltemperature"},
	{obd + "IntakeTemp", "celsius", "intakeairtemperature"},
	{obd + "Catalyst.Bank1.Temperature1", "celsius", "catalysttemperaturebank1sensor1"},
	{obd + "Catalyst.Bank1.Temperature2", "celsius", "catalysttemperaturebank1sensor2"},
	{obd + "EngineLoad", "percent", "engineload calculatedengineloadvalue"},
	{obd + "AbsoluteLoad", "percent", "engineloadabsolute absoluteloadvalue"},
	{obd + "ThrottlePosition", "percent", "throttlepositionmanifold throttleposition"},
	{obd + "ThrottlePositionB", "percent", "absolutethrottlepositionb"},
	{obd + "RelativeThrottlePosition", "percent", "relativethrottleposition"},
	{obd + "AcceleratorPositionD", "percent", "acceleratorpedalpositiond absolutepedalpositiond"},
	{obd + "AcceleratorPositionE", "percent", "acceleratorpedalpositione absolutepedalpositione"},
	{obd + "ShortTermFuelTrim1", "percent", "fueltrimbank1shortterm shorttermfueltrimbank1"},
	{obd + "LongTermFuelTrim1", "percent", "fueltrimbank1longterm longtermfueltrimbank1"},
	{obd + "CommandedEGR", "percent", "egrcommanded commandedegr"},
	{obd + "EGRError", "percent", "egrerror"},
	{obd + "MAP", "kPa", "intakemanifoldpressure intakemanifoldabsolutepressure"},
	{obd + "BarometricPressure", "kPa", "barometricpressurefromvehicle barometricpressure"},
	{obd + "FuelRailPressureDirect", "kPa", "fuelrailpressure"},
	{obd + "MAF", "g/s", "massairflowrate mafairflowrate"},
	{obd + "FuelRate", "l/h", "fuelflowratehour enginefuelrate calculatedinstantfuelrate"},
	{obd + "TimingAdvance", "degrees", "timingadvance"},
	{obd + "RunTime", "s", "runtimesinceenginestart"},
	{obd + "DistanceWithMIL", "km", "distancetravelledwithmilcellit distancetraveledwithmilon"},
	{obd + "DistanceSinceDTCClear", "km", "distancetravelledsincecodescleared distancetraveledsincecodescleared"},
}

var pathOfName = func() map[string]string {
	all := map[string]string{}
	for _, pid := range pids {
		for name := range strings.FieldsSeq(pid.names) {
			all[name] = pid.path
		}
	}
	return all
}()

// obdPath returns the path for an app's name of a reading. One that VSS does not define, or
// whose unit is missing or does not fit, keeps its name under Vehicle.Private.OBD.
func obdPath(name, unit string) string {
	key := scan.Key(name)
	path, ok := pathOfName[key]
	if !ok && strings.HasSuffix(key, "obd") {
		path = Speed // Torque marks it so in every language; the unit must still be a speed.
	}
	if _, err := units.Convert(0, unit, vssUnits[path]); path == "" || err != nil {
		return Private("OBD", scan.Plain(name))
	}
	return path
}

var headingUnit = regexp.MustCompile(`^(.*?)\s*\(([^()]*)\)$`)

// splitUnit takes a heading such as "Speed (OBD)(km/h)" apart.
func splitUnit(heading string) (name, unit string) {
	heading = strings.TrimSpace(norm.NFKC.String(heading))
	if m := headingUnit.FindStringSubmatch(heading); m != nil {
		return m[1], strings.TrimSpace(m[2])
	}
	return heading, ""
}

// Column is what a heading of a wide log means.
type Column struct {
	Name, Key, Unit, Path string
}

// Reading emits a cell of the column, which may repeat the unit.
func (c Column) Reading(out *adapters.Emitter, source string, t time.Time, cell string) {
	if _, err := out.Decimal.Parse(cell); err != nil && c.Unit == "" && !errors.Is(err, scan.ErrMissing) {
		out.Skip("text in the column " + scan.Quote(c.Name))
		return
	}
	if v := out.Optional(c.Name, strings.TrimSuffix(cell, c.Unit)); v != nil {
		Signal(out, source, t, c.Path, *v, c.Unit)
	}
}

// NewColumn describes a reading by its name and unit.
func NewColumn(name, unit string) Column {
	return Column{name, scan.Key(name), unit, obdPath(name, unit)}
}

// Columns remembers the meaning of a wide log's headings.
type Columns struct {
	header  *scan.Header
	columns []Column
}

// Of returns a column for each of the row's cells.
func (c *Columns) Of(row scan.Row) []Column {
	if c.header != row.Header {
		c.header, c.columns = row.Header, nil
		for _, heading := range row.Header.Names {
			c.columns = append(c.columns, NewColumn(splitUnit(heading)))
		}
	}
	return c.columns
}
