// Places in words. A place that nobody named goes by its town.

const nearM = 25_000;

function where({town, town_distance_m: metres}) {
  if (!town) return 'far from any town';
  if (!metres) return `in ${town}`;
  return metres <= nearM ? `near ${town}` : `${metres / 1000} km from ${town}`;
}

const isLocated = place => Boolean(place.lat || place.lon);

// placeName is a name, or else "a place in Lyon". It takes an entity too.
export const placeName = place => place?.name || (place && isLocated(place) ? `a place ${where(place)}` : place?.id);

// shortName is for where there is little room: a name, or else "in Lyon".
export const shortName = place => place?.name || place?.town && where(place);

// address is "in Lyon, Auvergne-Rhône-Alpes, France".
export const address = place => place?.town && [where(place), place.region !== place.town && place.region, place.country].filter(Boolean).join(', ');
