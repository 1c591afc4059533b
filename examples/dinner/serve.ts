import { startRestaurants } from './service.ts';

const { url } = await startRestaurants(Number(process.env.PORT ?? 7412));
console.log(`The restaurants are at ${url}. See ${url}/bookings for what was booked.`);
