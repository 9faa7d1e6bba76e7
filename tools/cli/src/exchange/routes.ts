export const PARTNER_API = '/api/partner/v4/messages';
export const SENT_API = '/api/partner/v4/sent';
export const INTERNAL_API = '/api/internal/v3/messages';
export const TRACKING_API = '/api/internal/v3';
export const UPLOADS_API = '/api/partner/v4/uploads';
export const KEYS_API = '/api/partner/v4/keys';
